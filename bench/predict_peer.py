"""What `oac predict` is measured against: pandas and a scikit-learn pipeline, as a script.

python -m bench.predict_peer train DATA LABEL LABELS MODEL
python -m bench.predict_peer predict MODEL DATA
"""

import sys

import joblib
import pandas as pd


def train(data: str, label: str, labels: str, model: str) -> None:
    from sklearn.compose import make_column_transformer
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    rows = pd.read_csv(data).sample(int(labels), random_state=0)
    answers = rows.pop(label)
    numbers = list(rows.select_dtypes("number"))
    categories = [name for name in rows if name not in (*numbers, "text")]
    steps = [(StandardScaler(), numbers), (OneHotEncoder(handle_unknown="ignore"), categories)]
    words = [(TfidfVectorizer(), "text")] if "text" in rows else []
    features = make_column_transformer(*steps, *words)
    pipeline = make_pipeline(features, LogisticRegression(max_iter=1000))
    joblib.dump(pipeline.fit(rows, answers), model)


def predict(model: str, data: str) -> None:
    pipeline = joblib.load(model)
    chances = pipeline.predict_proba(pd.read_csv(data))
    columns = {
        "id": range(1, len(chances) + 1),
        "prediction": pipeline.classes_[chances.argmax(axis=1)],
        "probability": chances.max(axis=1).round(6),
    }
    pd.DataFrame(columns).to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    action, *arguments = sys.argv[1:]
    if action == "train":
        train(*arguments)
    else:
        predict(*arguments)
