"""A run from files to a file or a folder."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from tameez.batch.guards import require_local
from tameez.batch.model import Model
from tameez.batch.on_ray.folder import ShardFolder
from tameez.batch.options import Options
from tameez.batch.reading import Progress, Warn
from tameez.batch.run import Run
from tameez.batch.spool import Spool
from tameez.batch.summary import Summary
from tameez.errors import TameezError


def run_dump(
    detoxifier: Model,
    inputs: Path | str | Sequence[Path | str],
    output: Path | str,
    options: Options | None = None,
    *,
    force: bool = False,
    resume: bool = False,
    warn: Warn = warnings.warn,
    progress: Progress | None = None,
) -> Summary:
    """Write the results for every post in `inputs` to `output`, whose extension picks the format.

    `output` appears only when it is whole, with the returned summary beside it. `force` replaces an
    existing output, and `resume` goes on with a run that was stopped. On Ray, `output` is a folder.
    """
    paths = [inputs] if isinstance(inputs, Path | str) else list(inputs)
    if not paths:
        raise TameezError("No input was given. Name a file, a folder, or '-' for standard input.")
    run = Run(detoxifier, paths, options or Options(), warn=warn, progress=progress)
    return write_run(run, Path(output), force=force, resume=resume)


def write_run(run: Run, output: Path, *, force: bool, resume: bool) -> Summary:
    require_local(output)
    if run.options.engine == "ray":
        return ShardFolder(run, output, force=force).complete()
    return Spool(run, output, force=force, resume=resume).complete()
