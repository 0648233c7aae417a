//! The bundled stem markers of each cancer. `assets/README.md` has the terms of those from MSigDB.

pub struct Cancer {
    pub key: &'static str,
    pub title: &'static str,
    pub source: &'static str,
    /// With white space between them, as the source spells them.
    symbols: &'static str,
}

impl Cancer {
    pub fn genes(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.symbols.split_whitespace()
    }
}

macro_rules! msigdb {
    ($name:literal) => {
        include_str!(concat!("../../../assets/stem/", $name, ".txt"))
    };
}

const COMPILED: &str = "commonly used markers, compiled by a language model and reviewed by no biologist";

pub static CANCERS: &[Cancer] = &[
    Cancer {
        key: "aml",
        title: "Acute myeloid leukaemia",
        source: "published signature: the raised genes of LSC104, from fractions that engraft (Ng 2016)",
        symbols: "CD34 SPINK2 LAPTM4B HOXA5 GUCY1A3 SHANK3 ANGPT1 ARHGAP22 SMIM24 MYCN MAMDC2 KLK10 GPSM1 HOXA9 MMRN1 \
            FSCN1 DNMT3B HOXA6 AIF1L SOCS2 CDK6 DIPK1B BEX3 INKA1 CPXM1 TNFRSF4 ZBTB46 DPYSL3 NYNRIN COL24A1 FAM30A \
            SKIDA1 SPNS2 ADGRG1 AKR1C3 FLT3 TFPI KCNK17 EPDR1 GCSAML BIVM H2AFY2 VWF EMP1 AGER ATP8B4 GATA2",
    },
    Cancer {
        key: "astrocytoma",
        title: "Astrocytoma, IDH-mutant",
        source: "published signature: the IDH-A stemness programme of the scandal R package",
        symbols: "SOX4 DCX IGFBPL1 SOX11 TCF4 NREP RND3 CCND2 MIAT CAMK2N1 STMN4 STMN1 MYT1L HN1 RNF122 PROX1 KLHDC8A \
            ELAVL4 NMNAT2 TUBB ROBO1 NELL2 MLLT11 CELF4 POU3F2 H3F3B ENC1 GNG2 ACOT7 AKT3 ARL4C FNBP1L VOPP1 TOX3 \
            TUBB3 SCG2 TMSB15A TFDP2 TMSB4X CDC42 STMN2 KCTD13 RPH3A KIF5C NFIX CALM1 TNPO2 BOC KLHL13 PGAP1",
    },
    Cancer {
        key: "breast",
        title: "Breast cancer",
        source: "published signature of normal mammary stem cells (Lim, PubMed 20346151), from MSigDB",
        symbols: msigdb!("LIM_MAMMARY_STEM_CELL_UP"),
    },
    Cancer {
        key: "cholangiocarcinoma",
        title: "Cholangiocarcinoma",
        source: "published signature of stem-like tumours (Oishi, PubMed 21320499), from MSigDB",
        symbols: msigdb!("OISHI_CHOLANGIOMA_STEM_CELL_LIKE_UP"),
    },
    Cancer {
        key: "colorectal",
        title: "Colorectal cancer",
        source: "published signature of fetal LGR5+ stem cells of the colon (Gao, PubMed 29802404), from MSigDB",
        symbols: msigdb!("GAO_LARGE_INTESTINE_24W_C5_LGR5POS_STEM_CELL"),
    },
    Cancer {
        key: "glioblastoma",
        title: "Glioblastoma",
        source: "published signature of CD133+ cancer stem cells (Beier, PubMed 17483311), from MSigDB",
        symbols: msigdb!("BEIER_GLIOMA_STEM_CELL_UP"),
    },
    Cancer {
        key: "head-and-neck",
        title: "Head and neck cancer",
        source: COMPILED,
        symbols: "CD44 ALDH1A1 BMI1 PROM1 MET NGFR ITGA6 SOX2 SLC3A2 MME",
    },
    Cancer {
        key: "liver",
        title: "Hepatocellular carcinoma",
        source: "published signature of tumours with stem-cell features (Yamashita, PubMed 19150350), from MSigDB",
        symbols: msigdb!("YAMASHITA_LIVER_CANCER_STEM_CELL_UP"),
    },
    Cancer {
        key: "lung",
        title: "Lung cancer",
        source: COMPILED,
        symbols: "PROM1 CD44 ALDH1A1 ALCAM ABCG2 THY1 KIT PLAUR SOX2 SOX9",
    },
    Cancer {
        key: "melanoma",
        title: "Melanoma",
        source: "published signature of the stem-like state in mouse melanoma (Karras and others)",
        symbols: "Gtse1 Cep170b Tap1 Ercc5 Kank3 Rap2a Ei24 Zmat3 Fas Igdcc4 Notch3 Vcan Mybl1 Dusp15 Dgka Nrp1 \
            Slc27a3 Slc19a2 Dgki Siva1 Rbm38 Cad Mcm7 Nme4 Thyn1 Gpx3 Arl4c Ass1 Efnb2 Frrs1 Sdc1 Itga6 Icam1 Chst3 \
            Nes Sox4 Fat1 Angptl2",
    },
    Cancer {
        key: "oligodendroglioma",
        title: "Oligodendroglioma",
        source: "published signature: the IDH-O stemness programme of the scandal R package",
        symbols: "SOX4 CCND2 SOX11 RBM6 HNRNPH1 HNRNPL PTMA TRA2A SET C6orf62 PTPRS CHD7 CD24 H3F3B C14orf23 NFIB \
            SRGAP2C STMN2 SOX2 TFDP2 CORO1C EIF4B FBLIM1 SPDYE7P TCF4 ORC6 SPDYE1 NCRUPAR BAZ2B NELL2 OPHN1 SPHKAP \
            RAB42 LOH12CR2 ASCL1 BOC ZBTB8A ZNF793 TOX3 EGFR PGM5P2 EEF1A1 MALAT1 TATDN3 CCL5 EVI2A LYZ POU5F1 FBXO27 \
            CAMK2N1",
    },
    Cancer {
        key: "ovarian",
        title: "Ovarian cancer",
        source: COMPILED,
        symbols: "ALDH1A1 PROM1 CD44 CD24 KIT EPCAM LGR5 ROR1 SOX2 ABCG2",
    },
    Cancer {
        key: "pancreatic",
        title: "Pancreatic cancer",
        source: COMPILED,
        symbols: "CD44 CD24 EPCAM PROM1 ALDH1A1 MET CXCR4 DCLK1 MSI2",
    },
    Cancer {
        key: "prostate",
        title: "Prostate cancer",
        source: COMPILED,
        symbols: "EPCAM KIT ITGA2 ITGB1 ALDH1A1 CD44 EZH2 CXCR4 CDH1 PROM1",
    },
    Cancer {
        key: "stomach",
        title: "Stomach cancer",
        source: COMPILED,
        symbols: "ALDH1A1 CD44 PROM1 CD24 ICAM1 THY1 ITGA6 TFRC EPCAM",
    },
    Cancer {
        key: "other",
        title: "Any other cancer",
        source: "published list of general stemness markers (Malta, PubMed 29625051), from MSigDB",
        symbols: msigdb!("MALTA_CURATED_STEMNESS_MARKERS"),
    },
];
