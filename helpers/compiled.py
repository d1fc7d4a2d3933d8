"""`@kernel`: compile a function with Numba, and keep the machine code on disk.

To step through a kernel in a debugger, start Python with NUMBA_DISABLE_JIT=1 in its environment.
"""

import hashlib
from collections.abc import Callable
from functools import partial
from numbers import Number
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile `function` on first use. It releases the GIL, so threads can run it side by side.

    Numba's cache notices edits to a kernel's own file only, and would keep running an old copy of
    a rule imported from another file. It files the code under the function's name, so we add to
    that name a digest of this file and of the kernels and constants it has imported by name.
    """
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return np.errstate(all="ignore")(function)  # As when compiled: hashes overflow on purpose.
    file = Path(function.__code__.co_filename)
    if cache := file.is_file():  # A notebook's cell has no file to keep the code beside.
        known = tuple(value for name, value in function.__globals__.items() if name[:2] != "__")
        digest = hashlib.sha256(file.read_bytes() + _fingerprint(known))
        function.__qualname__ += "_" + digest.hexdigest()[:12]
    return numba.njit(function, cache=cache, nogil=True, error_model="numpy", **options)


def _fingerprint(value: Any) -> bytes:
    """What Numba would freeze into the machine code of a kernel that uses this global."""
    if isinstance(value, tuple):
        return b"(" + b",".join(map(_fingerprint, value)) + b")"
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.shape)).encode() + value.tobytes()
    if is_jitted(value):
        return value.py_func.__qualname__.encode()
    return repr(value).encode() if isinstance(value, Number | str | np.generic) else b""


# A `kernel` whose body is copied into the kernels that call it. A call counts references to each
# array it passes, which can take longer than a little work.
inline_kernel = partial(kernel, inline="always")
