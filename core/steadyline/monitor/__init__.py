"""Live scoring with alarms. A round's points, alarms and position are stored as one: a restart repeats nothing."""
