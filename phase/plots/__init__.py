"""Figures. Each takes results, or asks an analysis for them, and returns a Matplotlib figure."""
