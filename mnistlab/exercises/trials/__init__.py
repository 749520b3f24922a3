"""Running a function on an exercise's probes, within limits, and comparing what it did."""
