# bnlearn's MMHC on a CSV file: one search, and 200 bootstraps.
suppressMessages(library(bnlearn))
rows <- read.csv(commandArgs(trailingOnly = TRUE)[1])
once <- min(replicate(3, system.time(mmhc(rows))[["elapsed"]]))
resampled <- system.time(boot.strength(rows, R = 200, algorithm = "mmhc"))[["elapsed"]]
cat(sprintf('{"mmhc": %f, "bootstrap": %f}\n', once, resampled))
