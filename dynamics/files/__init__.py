"""Reading users' files: bytes become cells, cells become rows, and rows become a task."""
