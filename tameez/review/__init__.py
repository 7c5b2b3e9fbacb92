"""The report on a run's results, the sheets to review, and applying the reviewers' decisions."""
