"""Time a first and a second call of one public method, in a folder that `inputs` laid out."""

import sys
import time

import peira

# What is made ready, untimed; then the call.
_STUDY = "study = peira.Study.load('study.toml')"
_DESIGNS = f"{_STUDY}; designs = pd.read_csv('designs.csv')"
_TABLE = "table = pd.read_csv('examples.csv'); gaps = pd.read_csv('gaps.csv')"
_TREE = f"{_TABLE}; tree = peira.ConceptHierarchy.load('examples.tree')"
METHODS = {
    "Study.load": ("", "peira.Study.load('study.toml')"),
    "Study.ask(4)": (_STUDY, "study.ask(4)"),
    "Study.tell": (
        f"{_STUDY}; out = [r for r in study.runs if r.state == 'pending']",
        "study.tell(out.pop().id, {'stress': 1, 'mass': 1})",
    ),
    "Study.add": (
        f"{_STUDY}; inputs = study.runs[0].inputs",
        "study.add(inputs, {'stress': time.time(), 'mass': 1})",
    ),
    "Study.run, 4 runs": (
        f"{_STUDY}; from model import simulate",
        "study.run(simulate, budget=study.status().spent + 4)",
    ),
    "Study.status": (_STUDY, "study.status()"),
    "Study.assess": (_STUDY, "study.assess()"),
    "Study.predict": (_DESIGNS, "study.predict(designs)"),
    "Study.export": (_STUDY, "study.export()"),
    "Study.importance": (_STUDY, "study.importance()"),
    "Study.rules": (_STUDY, "study.rules()"),
    "Study.families": (_STUDY, "study.families()"),
    "Study.salience": (_STUDY, "study.salience()"),
    "Study.inspect": (f"{_STUDY}; inputs = study.runs[0].inputs", "study.inspect(inputs)"),
    "Study.propose": (_STUDY, "study.propose(minimize='mass')"),
    "Study.figures": (_STUDY, "study.figures()"),
    "Study.report": (_STUDY, "study.report()"),
    "ConceptHierarchy.fit": (_TABLE, "peira.ConceptHierarchy().fit(table)"),
    "ConceptHierarchy.partial_fit, 1 row": (_TREE, "tree.partial_fit(table[:1])"),
    "ConceptHierarchy.predict": (_TREE, "tree.predict(table)"),
    "ConceptHierarchy.complete": (_TREE, "tree.complete(gaps)"),
    "ConceptHierarchy.synthesize": (_TREE, "tree.synthesize({'c1': 'a'}, 3)"),
    "ConceptHierarchy.forget, 1 row": (f"{_TREE}; ids = [1, 2]", "tree.forget(ids.pop())"),
    "ConceptHierarchy.correct": (_TREE, "tree.correct()"),
    "ConceptHierarchy.save": (_TREE, "tree.save('copy.tree')"),
    "ConceptHierarchy.load": ("", "peira.ConceptHierarchy.load('examples.tree')"),
    "order_examples, 200 rows": (_TABLE, "peira.order_examples(table, n=200)"),
    "ConceptClassifier fit, predict": (
        _TABLE,
        "peira.ConceptClassifier().fit(gaps, table.c0).predict(gaps[:1000])",
    ),
    "ConceptRegressor fit, predict": (
        _TABLE,
        "peira.ConceptRegressor().fit(gaps, table.n0).predict(gaps[:1000])",
    ),
    "NetworkClassifier fit, predict": (
        _TABLE,
        "peira.NetworkClassifier().fit(gaps, table.c0).predict(gaps[:1000])",
    ),
}


def main(name: str) -> None:
    ready, call = METHODS[name]
    names = {"peira": peira, "time": time}
    sys.path.insert(0, ".")
    exec(("import pandas as pd; " if "pd." in ready else "") + ready, names)
    for _ in range(2):
        began = time.perf_counter()
        exec(call, names)
        print(time.perf_counter() - began, file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1])
