"""Which tags move a target, and after how long."""
