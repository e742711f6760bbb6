"""What to change when a check fails, in order of preference."""

from typing import NamedTuple

from peira.bridge.analysis import Analysis


class Remedy(NamedTuple):
    """A property to raise (+1) or lower (-1), or the choice to change it to."""

    name: str
    to: int | str

    def undoes(self, other: "Remedy") -> bool:
        """Whether this takes a property back the way that `other` brought it."""
        return self.name == other.name and self.to != other.to


_SHORTER_SIDES = Remedy("side_span", -1)
_LONGER_SIDES = Remedy("side_span", +1)
_TALLER_PYLONS = Remedy("pylon_height", +1)
_HIGHER_ANCHORS = Remedy("lowest_anchor", +1)
_THICKER_STAYS = Remedy("stay_dead_stress", -1)
_TAUTER_STAYS = Remedy("stay_dead_stress", +1)
_THICKER_BACKSTAYS = Remedy("backstay_dead_stress", -1)
_TAUTER_BACKSTAYS = Remedy("backstay_dead_stress", +1)
_DEEPER_LEGS = Remedy("leg_depth", +1)
_DEEPER_DECK = Remedy("deck_depth", +1)
_HEAVIER_DECK = Remedy("thickness", +1)
_FAN = Remedy("layout", "fan")
_BOX_DECKS = (Remedy("deck", "concrete"), Remedy("deck", "steel"))

REMEDIES = {
    "stay_stress": (_THICKER_STAYS,),
    "backstay_stress": (_THICKER_BACKSTAYS,),
    "stay_range": (_THICKER_STAYS,),
    "backstay_range": (_SHORTER_SIDES, _THICKER_BACKSTAYS),
    "stay_slack": (_SHORTER_SIDES, _TAUTER_STAYS, _HEAVIER_DECK),
    "backstay_slack": (_SHORTER_SIDES, _TAUTER_BACKSTAYS, _HEAVIER_DECK),
    "pretension": (_SHORTER_SIDES, Remedy("lowest_anchor", -1)),
    "deck_steel": (_HEAVIER_DECK, _THICKER_STAYS, _TALLER_PYLONS, _FAN),
    "deck_compression": (_TALLER_PYLONS, _DEEPER_DECK, _HEAVIER_DECK),
    "deck_tension": (_THICKER_STAYS, _SHORTER_SIDES),
    "pylon_compression": (_HIGHER_ANCHORS, _SHORTER_SIDES, _DEEPER_LEGS),
    "pylon_tension": (_HIGHER_ANCHORS, _SHORTER_SIDES),
    "deflection": (_SHORTER_SIDES, _THICKER_STAYS, _THICKER_BACKSTAYS, _TALLER_PYLONS),
    "uplift": (_LONGER_SIDES,),
    "buckling": (_DEEPER_DECK, _TALLER_PYLONS, _HEAVIER_DECK),
    "flutter": (Remedy("pylon", "A"), *_BOX_DECKS, _SHORTER_SIDES),
}

# Remedies that only the client can apply, since they change the specification.
SITE_REMEDIES = {
    "uplift": "stronger tie-downs, fewer lanes or a shorter span",
    "flutter": "a wider deck or a shorter span",
}


def remedies_for(check: str, analysis: Analysis) -> tuple[Remedy, ...]:
    """The remedies for one failed check of this design."""
    if check == "buckling" and analysis.pylons_buckle:
        return (_DEEPER_LEGS,)
    return REMEDIES[check]
