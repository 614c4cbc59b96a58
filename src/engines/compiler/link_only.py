"""A Numba pipeline for functions that only compiled code calls.

Numba optimises each function together with all that it calls, and generates machine code for the
whole. In a deep search that is the same work many times over. A function on this pipeline stops at
LLVM's intermediate code, so the kernel that links it in does that work once.

Such a function may call itself, but two of them may not call each other.
"""

from typing import Any

from numba import _dynfunc
from numba.core import codegen, compiler


class _LinkOnlyLibrary(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _placeholder(library: Any, description: Any, environment: Any) -> Any:
    """Numba knows a compiled function by its Python entry point, even if nothing may call that."""
    module, name = description.lookup_module(), description.qualname
    return _dynfunc.make_function(module, name, name, 0, environment, (library,))


class LinkOnly(compiler.Compiler):
    """For `numba.njit(pipeline_class=...)`, together with `no_cpython_wrapper=True`."""

    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx.subtarget(get_executable=_placeholder)
        self.state.targetctx = context
        self.state.library = _LinkOnlyLibrary(context.codegen(), function.__qualname__)
        return super().compile_extra(function)
