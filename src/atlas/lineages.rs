//! The atlas's types, merged where a slide could not tell them apart.
//!
//! A language model made the groups and gave their sizes from common knowledge, and no biologist has reviewed them.
//! The atlas's granulocytes are mast cells by their markers.

pub struct Lineage {
    /// As it stands after "like".
    pub name: &'static str,
    pub(super) atlas_types: &'static [&'static str],
    /// The usual RNA in one cell, where a macrophage has 1.
    pub size: f32,
    /// A lineage that the atlas does not keep apart from this one. A reference that has this one has that too.
    pub includes: Option<&'static str>,
    /// Whether carcinoma cells pass for it: the common epithelia, and lineages whose genes carcinomas switch on.
    pub is_carcinoma_like: bool,
}

impl Lineage {
    const fn new(name: &'static str, size: f32, atlas_types: &'static [&'static str]) -> Self {
        Self { name, atlas_types, size, includes: None, is_carcinoma_like: false }
    }

    const fn including(self, other: &'static str) -> Self {
        Self { includes: Some(other), ..self }
    }

    const fn carcinoma_like(self) -> Self {
        Self { is_carcinoma_like: true, ..self }
    }
}

pub static LINEAGES: &[Lineage] = &[
    Lineage::new("T cells", 0.5, &["T-cells"]).including("NK cells"),
    Lineage::new("NK cells", 0.5, &["NK-cells"]).including("T cells"),
    Lineage::new("B cells", 0.5, &["B-cells"]),
    Lineage::new("plasma cells", 1.5, &["Plasma cells"]).including("B cells"),
    Lineage::new(
        "macrophages",
        1.0,
        &["Macrophages", "Kupffer cells", "Hofbauer cells", "Langerhans cells", "monocytes"],
    )
    .including("microglia"),
    Lineage::new("microglia", 0.6, &["Microglial cells"]).including("macrophages"),
    Lineage::new("mast cells", 0.6, &["granulocytes"]),
    Lineage::new("erythroid cells", 0.5, &["Erythroid cells"]),
    Lineage::new(
        "fibroblasts",
        1.0,
        &["Fibroblasts", "Peritubular cells", "Leydig cells", "Endometrial stromal cells"],
    ),
    Lineage::new("smooth muscle cells", 0.8, &["Smooth muscle cells"]),
    Lineage::new("endothelial cells", 1.0, &["Endothelial cells", "Lymphatic endothelial cells"]),
    Lineage::new("excitatory neurons", 2.0, &["Excitatory neurons"]),
    Lineage::new("inhibitory neurons", 2.0, &["Inhibitory neurons"]),
    Lineage::new("astrocytes", 1.0, &["Astrocytes"]),
    Lineage::new("oligodendrocytes", 1.0, &["Oligodendrocytes"]),
    Lineage::new("oligodendrocyte precursors", 1.0, &["Oligodendrocyte precursor cells"]),
    Lineage::new("photoreceptors", 1.0, &["Rod photoreceptor cells", "Cone photoreceptor cells"]),
    Lineage::new("Schwann cells", 1.0, &["Schwann cells"]),
    Lineage::new("melanocytes", 1.0, &["Melanocytes"]),
    Lineage::new("heart muscle cells", 2.0, &["Cardiomyocytes"]),
    Lineage::new("skeletal muscle cells", 2.0, &["Skeletal myocytes"]),
    Lineage::new("hepatocytes", 2.0, &["Hepatocytes"]),
    Lineage::new("acinar cells", 2.0, &["Exocrine glandular cells"]),
    Lineage::new("endocrine cells", 2.0, &["Pancreatic endocrine cells", "Enteroendocrine cells"]),
    Lineage::new("alveolar cells", 2.0, &["Alveolar cells type 1", "Alveolar cells type 2"]),
    Lineage::new("ciliated cells", 2.0, &["Ciliated cells"]),
    Lineage::new(
        "kidney tubule cells",
        2.0,
        &["Proximal tubular cells", "Distal tubular cells", "Collecting duct cells"],
    ),
    Lineage::new(
        "glandular epithelium",
        2.0,
        &[
            "Breast glandular cells",
            "Prostatic glandular cells",
            "Glandular and luminal cells",
            "Ductal cells",
            "Cholangiocytes",
            "Club cells",
            "Secretory cells",
            "Salivary duct cells",
            "Gastric mucus-secreting cells",
        ],
    )
    .carcinoma_like(),
    Lineage::new(
        "basal epithelium",
        2.0,
        &["Breast myoepithelial cells", "Basal prostatic cells", "Basal respiratory cells"],
    )
    .carcinoma_like(),
    Lineage::new(
        "squamous epithelium",
        2.0,
        &[
            "Basal keratinocytes",
            "Suprabasal keratinocytes",
            "Squamous epithelial cells",
            "Basal squamous epithelial cells",
        ],
    )
    .carcinoma_like(),
    Lineage::new(
        "intestinal epithelium",
        2.0,
        &[
            "Distal enterocytes",
            "Proximal enterocytes",
            "Intestinal goblet cells",
            "Undifferentiated cells",
            "Paneth cells",
        ],
    )
    .carcinoma_like(),
    Lineage::new("trophoblasts", 2.0, &["Cytotrophoblasts", "Syncytiotrophoblasts", "Extravillous trophoblasts"])
        .carcinoma_like(),
    Lineage::new("male germ cells", 1.0, &["Early spermatids", "Late spermatids", "Spermatocytes"]).carcinoma_like(),
];
