"""What `tameez evaluate` prints."""

from collections.abc import Mapping

from tameez.benchmark.evaluation import Evaluation
from tameez.benchmark.tables import COLUMNS, fit_notes, grid, judge_notes, missing_note


def classifier_report(evaluations: Mapping[str, Evaluation], worst: int) -> str:
    overall, by_class = [], []
    for source, evaluation in evaluations.items():
        for label, figures in evaluation.figures.items():
            name = label if figures["flag"] == label else f"{label} (by {figures['flag']})"
            low, high = figures["macro_f1_interval"]
            macro_f1 = (
                f"{figures['macro_f1']:.1f} ({low:.1f}-{high:.1f})"
                if all(map(sum, figures["confusion"]))
                else ""
            )
            overall.append([source, name, f"{figures['posts']:,}", f"{figures['accuracy']:.1f}", macro_f1])
            for (kind, scores), counts in zip(figures["classes"].items(), figures["confusion"], strict=True):
                if sum(counts):
                    by_class.append(
                        [source, label, kind, *(f"{each:.1f}" for each in scores.values()), *map(str, counts)]
                    )
    parts = [
        grid(["data", "label", "posts", "accuracy", "macro-F1 (95%)"], overall, 2),
        grid(["data", "label", "class", "precision", "recall", "F1", "not flagged", "flagged"], by_class, 3),
    ]
    for source, evaluation in evaluations.items():
        for post in evaluation.worst(worst):
            labels, flags = (", ".join(post[key]) or "none" for key in ("labels", "flags"))
            parts.append(f"{source}: labelled {labels}; flagged {flags}\n  {post['text']}\n")
    return "\n".join(parts).rstrip()


def normalizer_report(evaluations: Mapping[str, Evaluation], worst: int) -> str:
    parts = []
    for source, evaluation in evaluations.items():
        figures = evaluation.figures
        rows = [
            [title, *(f"{value:.{digits}f}" for value in (figures[name], *figures["intervals"][name]))]
            for name, (title, digits) in COLUMNS.items()
            if name in figures["intervals"]
        ]
        signatures = [
            f"{COLUMNS[name].title}: {signature}"
            for name, signature in figures["signatures"].items()
            if name != "j"  # among the judges' notes
        ]
        notes = [missing_note(source, figures)] if figures.get("missing") else []
        if test := figures.get("paired_test"):
            low, high = test["interval"]
            notes.append(
                f"{'J' if 'j' in figures else 'STA × SIM'} against {test['against']}: "
                f"{test['difference']:+.3f} (95% from {low:+.3f} to {high:+.3f}), p = {test['p_value']:.3f}."
            )
        parts.append(grid([f"{source}, {figures['posts']:,} posts", "figure", "95% from", "to"], rows))
        parts.append("\n".join([*notes, *judge_notes(figures), *signatures, *fit_notes([figures]), ""]))
        for post in evaluation.worst(worst):
            parts.append(f"{post['score']:.2f}  {post['text']}\n   -> {post['output'] or '(withheld)'}\n")
    return "\n".join(parts).rstrip()
