//! The bundled markers of cell types. A language model compiled them from common knowledge, and no
//! biologist has reviewed them.
//!
//! Human symbols reach mouse genes through orthologs. Mouse symbols stand where there is no one-to-one ortholog.

use Lineage::{B, Myeloid, OtherBlood, TOrNk, Tissue};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lineage {
    TOrNk,
    B,
    Myeloid,
    OtherBlood,
    /// Not of the blood.
    Tissue,
}

/// Each type, with spaces between its markers.
#[rustfmt::skip]
pub static LISTS: &[(&str, Lineage, &str)] = &[
    ("T cell", TOrNk, "CD3D CD3E CD3G TRAC CD2 CD5 CD6 CD8A CD8B IL7R LEF1 TCF7 TRAT1 CD27 CD28 MAL CD40LG ICOS"),
    ("NK cell", TOrNk, "KLRF1 KLRD1 KLRC1 NCR1 NCAM1 SH2D1B GNLY PRF1 GZMB SPON2 CLIC3 XCL1 XCL2 TRDC IL2RB Klrb1c Klre1"),
    ("B cell", B, "MS4A1 CD19 CD79A CD79B CD22 BANK1 PAX5 BLK FCRLA VPREB3 FCER2 IGHD TCL1A TNFRSF13C Ly6d"),
    ("Plasma cell", OtherBlood, "MZB1 JCHAIN DERL3 TNFRSF17 FKBP11 FCRL5 POU2AF1 SDC1 IGHG1 IGHG3 IGHA1 SLAMF7"),
    ("Monocyte", Myeloid, "FCN1 CD14 VCAN S100A8 S100A9 S100A12 LYZ CD300E CFP LILRB2 LILRA5 LST1 C5AR1 Ly6c2 Chil3 Lyz2"),
    ("Macrophage", Myeloid, "C1QA C1QB C1QC CD163 MRC1 MSR1 TREM2 FOLR2 VSIG4 SLCO2B1 MS4A4A CSF1R MARCO P2RY12 TMEM119"),
    ("MDSC", Myeloid, "ARG1 ARG2 OLR1 NOS2 CD84 IL4R CD274 CLEC4D CLEC4E CD300LD IL1B Wfdc17"),
    ("Neutrophil", Myeloid, "FCGR3B CSF3R CXCR1 CXCR2 PROK2 CMTM2 ADGRG3 CD177 MMP8 MMP25 CAMP PGLYRP1 Ly6g Retnlg"),
    ("Dendritic cell", Myeloid, "CD1C CD1E FCER1A CLEC10A CLEC9A XCR1 FLT3 BATF3 LAMP3 CCL22 CCL17 IDO1 WDFY4 PKIB Cd209a"),
    ("Plasmacytoid dendritic cell", OtherBlood, "LILRA4 CLEC4C IL3RA PTCRA SCT LRRC26 SPIB IRF7 SMPD3 PACSIN1 Siglech Ccr9"),
    ("Mast cell", Myeloid, "TPSAB1 TPSB2 CPA3 MS4A2 HDC KIT HPGDS CMA1 IL1RL1 SLC18A2 Mcpt4"),
    ("Blood progenitor", OtherBlood, "CD34 SPINK2 PRSS57 CYTL1 AVP CRHBP SMIM24 MYB MPO ELANE AZU1 PRTN3 IGLL1 MPL Ctla2a"),
    ("Erythroid cell", OtherBlood, "HBB HBA1 HBA2 HBD HBM AHSP ALAS2 GYPA SLC4A1 KLF1 CA1 RHAG Hbb-bs Hbb-bt Hba-a1 Hba-a2"),
    ("Platelet", OtherBlood, "PPBP PF4 GP9 TUBB1 ITGA2B GP1BA TREML1 CMTM5 MPIG6B CLEC1B"),
    ("Fibroblast", Tissue, "COL1A1 COL1A2 COL3A1 COL6A3 DCN LUM PDGFRA FBLN1 SFRP2 MMP2 C1S FAP DPT MFAP4"),
    ("Endothelial cell", Tissue, "PECAM1 CDH5 VWF CLDN5 FLT1 KDR EMCN RAMP2 PLVAP CLEC14A ADGRL4 TIE1 ESAM MMRN2"),
    ("Pericyte", Tissue, "RGS5 PDGFRB NOTCH3 KCNJ8 ABCC9 HIGD1B COX4I2 NDUFA4L2 MCAM CSPG4 GJA4 CD248"),
    ("Smooth muscle cell", Tissue, "MYH11 CNN1 ACTG2 LMOD1 DES PLN MYOCD RERGL KCNMB1 ACTA2"),
    ("Epithelial cell", Tissue, "EPCAM KRT8 KRT18 KRT19 KRT7 CDH1 CLDN3 CLDN4 CLDN7 ELF3 TACSTD2 MUC1 KRT5 KRT14 KRT17 SFN"),
    ("Hepatocyte", Tissue, "ALB APOA2 APOC3 APOH FGA FGB AHSG AMBP HPX CYP2E1 ALDOB ORM1"),
    ("Acinar cell", Tissue, "PRSS1 CPA1 CPA2 CPB1 CTRB1 CTRC CELA3A CELA2A PNLIP CLPS SYCN PLA2G1B"),
    ("Endocrine cell", Tissue, "CHGA CHGB SCG5 SCGN NEUROD1 INSM1 ISL1 NKX2-2 RFX6 SLC30A8 INS GCG IAPP TTR Ins1 Ins2"),
    ("Melanocyte", Tissue, "PMEL MLANA TYR TYRP1 DCT MITF SLC45A2 GPR143 TRPM1 PAX3"),
    ("Adipocyte", Tissue, "ADIPOQ PLIN1 PLIN4 CIDEC GPD1 LEP LIPE TRARG1"),
    ("Striated muscle cell", Tissue, "ACTA1 TTN CKM MYL1 MYH1 MYH2 TNNT3 TNNC2 MYH6 MYH7 TNNT2 ACTC1 ACTN2 MYBPC3"),
    ("Schwann cell", Tissue, "MPZ CDH19 SCN7A PRX NGFR SOX10 GFRA3 FOXD3 EGFLAM"),
    ("Oligodendrocyte", Tissue, "MBP PLP1 MOG MAG MOBP CLDN11 OPALIN ERMN UGT8 MYRF CNP ASPA"),
    ("Oligodendrocyte precursor", Tissue, "PDGFRA CSPG4 OLIG1 OLIG2 GPR17 PCDH15 LHFPL3 NEU4 TNR MEGF11 C1QL1"),
    ("Astrocyte", Tissue, "AQP4 GFAP SLC1A2 SLC1A3 ALDH1L1 GJA1 GJB6 AGT SLC4A4 ATP1B2 FGFR3 ETNPPL MLC1"),
    ("Neuron", Tissue, "SNAP25 SYT1 RBFOX3 STMN2 SYN1 GRIN1 GRIN2B NEFL SLC17A7 GAD1 GAD2 GABRA1 MYT1L SLC12A5"),
];

/// The bundled markers of one type.
pub fn markers_of(cell_type: &str) -> impl Iterator<Item = &'static str> {
    LISTS.iter().filter(move |(name, ..)| *name == cell_type).flat_map(|(.., genes)| genes.split(' '))
}

pub fn is_marker(symbol: &str) -> bool {
    LISTS.iter().any(|(.., genes)| genes.split(' ').any(|gene| gene == symbol))
}
