# Writes the MSigDB gene sets in assets/stem from the msigdbr package. `./dev markers` installs that and runs this.

sets <- c(
  "BEIER_GLIOMA_STEM_CELL_UP",
  "GAO_LARGE_INTESTINE_24W_C5_LGR5POS_STEM_CELL",
  "LIM_MAMMARY_STEM_CELL_UP",
  "MALTA_CURATED_STEMNESS_MARKERS",
  "OISHI_CHOLANGIOMA_STEM_CELL_LIKE_UP",
  "YAMASHITA_LIVER_CANCER_STEM_CELL_UP"
)
members <- msigdbr::msigdbr(species = "Homo sapiens")
for (set in sets) {
  symbols <- sort(unique(members$gene_symbol[members$gs_name == set]), method = "radix")
  writeLines(strwrap(paste(symbols, collapse = " "), 120), file.path("assets", "stem", paste0(set, ".txt")))
}
