"""The features to time, a module for each area. Each module lists them in FEATURES."""
