"""Reads claims and checks them against rules."""
