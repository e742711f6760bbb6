"""A slow twin of the frame: beam elements, dense matrices, and the whole eigenproblem."""

import numpy as np
from scipy.linalg import eigh


class StiffnessModel:
    """Three freedoms a node (right, up, anticlockwise); deck nodes first, then both pylons."""

    def __init__(self, frame):
        shape = self.shape = frame.geometry
        self.frame, deck_nodes = frame, len(shape.x)
        self.places = [(x, shape.deck_level) for x in shape.x]
        self.places += [(shape.x[foot], y) for foot in shape.supports[1:3] for y in shape.y]
        self.bases = [deck_nodes, deck_nodes + len(shape.y)]
        self.deck = [(i, i + 1) for i in range(deck_nodes - 1)]
        self.pylons = [(b + i, b + i + 1) for b in self.bases for i in range(len(shape.y) - 1)]
        self.stays = list(zip(shape.deck_node, deck_nodes + shape.pylon_node, strict=True))
        held = {3 * shape.held, *(3 * shape.supports + 1)}
        held |= {3 * base + i for base in self.bases for i in range(3)}
        self.size = 3 * len(self.places)
        self.free = [i for i in range(self.size) if i not in held]

    def stiffness(self):
        total, frame = np.zeros((self.size, self.size)), self.frame
        for members, section in ((self.deck, frame.deck), (self.pylons, frame.pylon)):
            for ends in members:
                length = self._length(ends)
                bending = (
                    section.modulus * section.inertia / length**3 * _cubic(length, 12, 6, 4, 2)
                )
                self._add(total, ends, section.modulus * section.area / length, bending)
        for ends, rigidity in zip(self.stays, frame.stay_modulus * frame.stay_area, strict=True):
            self._add(total, ends, rigidity / self._length(ends), np.zeros((4, 4)))
        return total[np.ix_(self.free, self.free)]

    def buckling_factor(self, stay_forces):
        """Axial forces come from statics: each stay pulls its two nodes towards each other."""
        pulls = np.zeros((len(self.places), 2))
        softening = np.zeros((self.size, self.size))
        for (a, b), force in zip(self.stays, stay_forces, strict=True):
            pull = force * np.subtract(self.places[b], self.places[a]) / self._length((a, b))
            pulls[a] += pull
            pulls[b] -= pull
            string = np.outer([1, 0, -1, 0], [1, 0, -1, 0]) / self._length((a, b))
            self._add(softening, (a, b), 0, -force * string)
        thrusts = {}
        for a, b in self.deck:
            left, right = pulls[:b, 0].sum(), pulls[b : self.bases[0], 0].sum()
            thrusts[a, b] = left if a < self.shape.held else -right
        for a, b in self.pylons:
            top = max(base for base in self.bases if base <= a) + len(self.shape.y)
            above = self.places[top - 1][1] - (self.places[a][1] + self.places[b][1]) / 2
            thrusts[a, b] = self.frame.pylon.weight * above - pulls[b:top, 1].sum()
        for ends, thrust in thrusts.items():
            length = self._length(ends)
            self._add(softening, ends, 0, thrust / (30 * length) * _cubic(length, 36, 3, 4, -1))
        return 1 / self._largest(softening)[0]

    def first_mode(self):
        """Its frequency, and the share of its kinetic energy that is the deck's vertical motion."""
        weights = np.zeros(len(self.places))
        for members, weight in (
            (self.deck, self.frame.dead_load),
            (self.pylons, self.frame.pylon.weight),
        ):
            for ends in members:
                weights[list(ends)] += weight * self._length(ends) / 2
        masses = np.outer(weights / 9.81, [1, 1, 0]).ravel()
        inverse, mode = self._largest(np.diag(masses))
        energy = masses * mode**2
        return 1 / (2 * np.pi * inverse**0.5), energy[
            1 : 3 * self.bases[0] : 3
        ].sum() / energy.sum()

    def _largest(self, matrix):
        last, mode = len(self.free) - 1, np.zeros(self.size)
        free = matrix[np.ix_(self.free, self.free)]
        values, vectors = eigh(free, self.stiffness(), subset_by_index=[last, last])
        mode[self.free] = vectors[:, 0]
        return values[0], mode

    def _length(self, ends):
        return float(np.hypot(*np.subtract(self.places[ends[1]], self.places[ends[0]])))

    def _add(self, total, ends, axial, bending):
        c, s = np.subtract(self.places[ends[1]], self.places[ends[0]]) / self._length(ends)
        local = np.zeros((6, 6))
        local[np.ix_([0, 3], [0, 3])] = axial * np.array([[1, -1], [-1, 1]])
        local[np.ix_([1, 2, 4, 5], [1, 2, 4, 5])] = bending
        turn = np.kron(np.eye(2), [[c, s, 0], [-s, c, 0], [0, 0, 1]])
        freedoms = [3 * node + i for node in ends for i in range(3)]
        total[np.ix_(freedoms, freedoms)] += turn.T @ local @ turn


def _cubic(length, a, b, c, d):
    b, c, d = b * length, c * length**2, d * length**2
    return np.array([[a, b, -a, b], [b, c, -b, d], [-a, -b, a, -b], [b, d, -b, c]])
