# Rscript quanteda_lookup.R TEXTS.csv CODEBOOK.csv TOKENIZER [wait]
# Prints each code's count. With `wait`, it does so for each line of standard input.
suppressMessages(library(quanteda))
given <- commandArgs(trailingOnly = TRUE)
read <- function(path) read.csv(path, encoding = "UTF-8", colClasses = "character", na.strings = NULL)
texts <- read(given[1])$text
book <- read(given[2])
count <- function() {
  codes <- dictionary(split(book$pattern, factor(book$code, unique(book$code))))
  found <- dfm(tokens_lookup(tokens(texts, what = given[3]), codes))
  cat(colSums(found), colSums(found > 0), "\n")
  flush(stdout())
}
if (length(given) < 4) count() else {
  input <- file("stdin", "r")
  cat("ready\n")
  flush(stdout())
  while (length(readLines(input, 1))) count()
}
