"""Running networks quickly: batches, threads, 8-bit integers and memory."""
