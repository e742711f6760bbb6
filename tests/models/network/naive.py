"""One network's output and loss, a row and a weight at a time."""

import math


def outputs(network, member, row):
    first, first_bias, second, second_bias = (layer[member] for layer in network.layers)
    hidden = [
        math.tanh(bias[0] + sum(w * x for w, x in zip(weights, row, strict=True)))
        for weights, bias in zip(first, first_bias, strict=True)
    ]
    return [
        bias[0] + sum(w * h for w, h in zip(weights, hidden, strict=True))
        for weights, bias in zip(second, second_bias, strict=True)
    ]


def cross_entropy(answers, targets):
    total = sum(map(math.exp, answers))
    return -sum(t * math.log(math.exp(a) / total) for a, t in zip(answers, targets, strict=True))


def squared_error(answers, targets):
    return sum((a - t) ** 2 for a, t in zip(answers, targets, strict=True)) / 2


def loss(network, member, lesson):
    """The weighted loss, without any penalty."""
    measure = globals()[lesson.loss.__name__]
    rows = zip(lesson.inputs, lesson.targets.T, lesson.weights[member], strict=True)
    return sum(w * measure(outputs(network, member, row), target) for row, target, w in rows)
