"""Writes stored/VERSION.pickle: a fitted Classifier, some rows, and what it answered for them.

Run it once for a release, in an empty folder, with CURBENCH_SIMD=go and VERSION as its argument.
"""

import pickle
import sys
from pathlib import Path

import curbench

FOLDER = Path(__file__).with_suffix("")

if __name__ == "__main__":
    towns = ["Ulm", "Rome", "Bern"]
    rows = [{"size": i % 7 + 4 * (i % 2), "town": towns[i % 3]} for i in range(60)]
    labels = [10 * (i % 2) for i in range(60)]
    model = curbench.Classifier(net="linear", epochs=4, out="runs").fit(rows, labels)
    answers = model.predict(rows[:6]).tolist(), model.predict_proba(rows[:6]).tolist()
    FOLDER.mkdir(exist_ok=True)
    with (FOLDER / f"{sys.argv[1]}.pickle").open("xb") as file:
        pickle.dump((model, rows[:6], *answers), file)
