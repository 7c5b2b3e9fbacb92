"""Train BERT-Capsule on labelled posts, and try it.

python scripts/train_classifier.py posts.csv my-classifier    # or a public corpus's name, such as uli-en
"""

import argparse
import sys

from tameez import ClassifierRecipe, Detoxifier, Schedule, TameezError, load_posts, train_classifier

RECIPE = ClassifierRecipe(
    encoder="sentence-transformers/all-MiniLM-L6-v2",  # any BERT-family model, by name or folder
    head="capsule",  # or a baseline: pooled, cnn, lstm, gru
    schedule=Schedule(seed=1, batch_size=32, learning_rate=1e-3),
)


def main(data: str, folder: str) -> None:
    posts = load_posts(data)  # text_column, label_columns and harmless settle any doubt
    train_classifier(folder, RECIPE, posts=posts)  # a second call goes on from the checkpoint

    unseen = posts.split("dev")["text"].head(5)
    for result in Detoxifier(classifier=folder).classify_many(unseen):
        print(result.scores, repr(result.text))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", help="a table of texts and labels, a prepared folder or a public corpus")
    parser.add_argument("folder", help="a new folder for the model")
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        main(**vars(parser.parse_args()))
    except TameezError as error:
        parser.exit(1, f"Error: {error}\n")
