"""SHACL in Turtle, each constraint with a message for people."""
