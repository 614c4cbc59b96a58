"""The Triton kernels of the device search. A program takes `BLOCK` boards, jobs or games."""
