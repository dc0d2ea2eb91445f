"""Priority queues for kernels: a binary heap, and two quicker ones for keys that rise by small amounts."""
