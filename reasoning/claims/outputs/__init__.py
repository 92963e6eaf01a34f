"""Findings as files: tables for other programs, a workbook and a report for people."""
