"""Gives each block its headings, lead-ins and columns, whatever format it came from."""
