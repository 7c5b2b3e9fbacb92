"""Print how far two independent labellings of the same dev posts agree, as Markdown.

python -m recipes.agreement
"""

from sklearn.metrics import cohen_kappa_score

from recipes.labels import LABELS
from recipes.model_labels import model_labelled
from recipes.tables import TrainingCorpora
from scripts.markdown_tables import print_table


def main() -> None:
    corpora = TrainingCorpora()
    first, second = (model_labelled(part, corpora, "dev") for part in ("dev", "dev-again"))
    both = first.merge(second, on=["source", "row"], suffixes=("", " again"))

    def row(label: str) -> list[object]:
        marked = [
            {
                (post, at)
                for post, spans in enumerate(both[side])
                for span in spans
                if span.label == label
                for at in range(span.start, span.end)
            }
            for side in ("spans", "spans again")
        ]
        kappa = cohen_kappa_score(both[label], both[f"{label} again"])
        overlap = 200 * len(marked[0] & marked[1]) / sum(map(len, marked))
        return [f"`{label}`", int(both[label].sum()), f"{kappa:.2f}", overlap]

    print_table([f"of {len(both):,} posts", "with the label", "Cohen's kappa", "span F1"], map(row, LABELS))


if __name__ == "__main__":
    main()
