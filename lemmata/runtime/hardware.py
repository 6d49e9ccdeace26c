"""Which device and how many cores a model may use."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar

from lemmata.errors import InputError, SetupError, require_extra

DEVICES = ("auto", "cpu", "cuda")
_MAX_DEFAULT_THREADS = 4  # the matrices are too small to keep more busy
_OWN_CGROUPS, _CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Hardware:
    """Holds the user's choice of device and of the number of threads."""

    device: str = "auto"
    threads: int | None = None
    # Tests and benchmarks change these and `has_gpu`, to run the GPU's code on a CPU.
    torch_device: ClassVar[str] = "cuda"
    precision: ClassVar[str] = "float16"

    def __post_init__(self) -> None:
        if self.device not in DEVICES:
            raise InputError(f"device must be one of {', '.join(DEVICES)}, not '{self.device}'")
        if self.threads is not None and self.threads < 1:
            raise InputError(f"threads must be at least 1, not {self.threads}")
        if self.device == "cuda":
            require_extra("gpu", "device 'cuda'")
            if not self.has_gpu():
                raise SetupError(
                    "device 'cuda' was asked for, but torch finds no CUDA GPU that works"
                )

    def has_gpu(self) -> bool:
        """Tell whether torch can run on a CUDA GPU here."""
        return may_have_cuda() and _cuda_works()

    @property
    def uses_cuda(self) -> bool:
        """Tell whether networks go to the GPU."""
        return self.device == "cuda" or (self.device == "auto" and self.has_gpu())

    @property
    def n_threads(self) -> int:
        """Return the number of threads for inference."""
        return self.threads or min(usable_cores(), _MAX_DEFAULT_THREADS)


def usable_cores() -> int:
    """Return the number of cores that this process may use, within a container's CPU quota."""
    n_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([n_cores or 1, *map(math.ceil, _cpu_quotas())])


def _cpu_quotas() -> Iterator[float]:
    """Yield the quota, in cores, of this process's cgroup and of each one above it."""
    for line in _text_of(_OWN_CGROUPS).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers:  # cgroup v2
            names = ["cpu.max"]
        elif "cpu" in controllers.split(","):
            names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):  # a container may see its own group as the root
            texts = (_text_of(_CGROUP_ROOT / controllers / folder / name) for name in names)
            match " ".join(texts).split():
                case [quota, period] if quota.isdecimal():  # no limit is `max` or -1
                    yield int(quota) / int(period)


def _text_of(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


@cache
def _cuda_works() -> bool:
    """Run one kernel, since torch also reports GPUs that it was not built for."""
    # Some of torch's kernels would have Triton look for a C compiler. It reads this on import.
    os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
    import torch

    try:
        return torch.cuda.is_available() and torch.ones(1, device="cuda").add(1).item() == 2
    except RuntimeError:
        return False


def may_have_cuda() -> bool:
    """Tell whether NVIDIA's driver (Linux, WSL, Windows) and torch are installed.

    Importing torch to ask it takes seconds.
    """
    driver = ("/dev/nvidiactl", "/dev/dxg", os.path.expandvars(r"%SystemRoot%\System32\nvcuda.dll"))
    return any(map(os.path.exists, driver)) and find_spec("torch") is not None
