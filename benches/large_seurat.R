# A simulated Seurat object of 20,000 cells with 2 GB of scaled data, for large_inputs.py.

suppressMessages(library(SeuratObject))
setwd(commandArgs(trailingOnly = TRUE))
block <- as(Matrix::readMM("block.mtx"), "CsparseMatrix")
counts <- cbind(block, block, block, block)
dimnames(counts) <- list(paste0("SIM", seq_len(nrow(counts)) - 1), paste0("cell", seq_len(ncol(counts))))
object <- CreateSeuratObject(counts)
object$cell_type <- factor((seq_len(ncol(counts)) - 1) %% 8)
set.seed(1)
scaled <- matrix(rep_len(rnorm(1e6), prod(dim(counts))), nrow(counts), dimnames = dimnames(counts))
LayerData(object, "scale.data") <- scaled
file <- gzfile("seurat.rds", compression = 1)
saveRDS(object, file)
close(file)
