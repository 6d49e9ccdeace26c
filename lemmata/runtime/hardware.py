"""Which device and how many cores a model may use."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from typing import ClassVar

from lemmata.errors import InputError, SetupError, require_extra

DEVICES = ("auto", "cpu", "cuda")
_MAX_DEFAULT_THREADS = 4  # the matrices are too small to keep more busy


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
                raise SetupError("device 'cuda' was asked for, but torch finds no CUDA GPU")

    def has_gpu(self) -> bool:
        """Tell whether torch can run on a CUDA GPU here."""
        if not may_have_cuda():
            return False
        import torch

        return torch.cuda.is_available()

    @property
    def uses_cuda(self) -> bool:
        """Tell whether networks go to the GPU."""
        return self.device == "cuda" or (self.device == "auto" and self.has_gpu())

    @property
    def n_threads(self) -> int:
        """Return the number of threads for inference."""
        return self.threads or min(usable_cores(), _MAX_DEFAULT_THREADS)


def usable_cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def may_have_cuda() -> bool:
    """Tell whether NVIDIA's driver (Linux, WSL, Windows) and torch are installed.

    Importing torch to ask it takes seconds.
    """
    driver = ("/dev/nvidiactl", "/dev/dxg", os.path.expandvars(r"%SystemRoot%\System32\nvcuda.dll"))
    return any(map(os.path.exists, driver)) and find_spec("torch") is not None
