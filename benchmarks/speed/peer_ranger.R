# Print ranger's CPU seconds for one tree on one target, over an even sample of the columns.
arguments <- commandArgs(trailingOnly = TRUE)
values <- as.matrix(read.table(arguments[1]))
trees <- as.integer(arguments[2])
targets <- round(seq(1, ncol(values), length.out = 6))
library(ranger)
used <- system.time(for (target in targets) {
  ranger(x = values[, -target], y = values[, target], num.trees = trees, min.node.size = 1,
         importance = "impurity", num.threads = 1, write.forest = FALSE, oob.error = FALSE)
})
cat((used[["user.self"]] + used[["sys.self"]]) / trees / length(targets), "\n")
