"""Trains, evaluates and tunes rule models."""
