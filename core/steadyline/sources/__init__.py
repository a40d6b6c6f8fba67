"""Where data comes from: files, InfluxDB, SQL and the samples."""
