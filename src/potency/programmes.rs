//! Gene programmes: the markers of kinds of stem cell, progenitor and mature cell.
//!
//! They carry what is known about potency to tissues that no training study has. A language model compiled them from
//! common knowledge, and no biologist has reviewed them.

use serde::{Deserialize, Serialize};

use super::State::{self, Differentiated, Multipotent, Pluripotent, Unipotent};
use crate::data::cell_types;

/// Each with the state that it speaks for. The cell cycle speaks for none.
#[rustfmt::skip]
static PROGRAMMES: &[(Option<State>, &str, &str)] = &[
    (Some(Pluripotent), "Pluripotency", "POU5F1 NANOG SOX2 LIN28A LIN28B DPPA4 DPPA2 DNMT3B L1TD1 CRIPTO ZFP42 SALL4 \
        PRDM14 UTF1 GDF3 ZSCAN10 FOXH1 CNMD NODAL ZIC3 VRTN TRIM71 TERF1 ESRG"),
    (Some(Pluripotent), "Early embryo", "DPPA3 DPPA5 KLF17 DNMT3L KHDC3L KHDC1L TFCP2L1 ESRRB NLRP7 NLRP2 NLRP5 OOEP \
        ARGFX FGF4 PADI6 ZSCAN4 TLE6 NR0B1 FBXO15 ZP3 TCL1B"),
    (Some(Multipotent), "Blood stem cell", "CD34 HLF AVP CRHBP MECOM MLLT3 HOPX SPINK2 MEIS1 HOXA9 MPL PROM1 MSI2 \
        MMRN1 NPR3 MYCT1 ANGPT1 EGFL7 GATA2 ERG RBPMS PROCR BEX1 NKAIN2 CYTL1 SMIM24"),
    (Some(Multipotent), "Neural stem cell", "SOX2 SOX1 SOX3 SOX9 PAX6 NES HES5 HES1 FABP7 SLC1A3 NR2E1 ASCL1 EGFR MSI1 \
        LFNG GLI3 ID4 EMX2 LHX2 TNC SOX21 NOTCH1 VCAM1"),
    (Some(Multipotent), "Intestinal stem cell", "LGR5 OLFM4 ASCL2 SMOC2 RGMB AXIN2 EPHB2 EPHB3 SLC12A2 CDCA7 LRIG1 \
        RNF43 ZNRF3 TNFRSF19 SOX9 CDX2 MSI1"),
    (Some(Multipotent), "Mesenchymal stem cell", "NT5E THY1 ENG ALCAM LEPR CXCL12 PRRX1 TWIST1 GREM1 KITLG FOXC1 EBF3 \
        RUNX2 VCAM1 NGFR ITGA11 CDH2 HMGA2"),
    (Some(Multipotent), "Neural crest", "SOX10 FOXD3 TFAP2A TFAP2B PAX3 SNAI2 ETS1 NGFR ERBB3 EDNRB MSX1 ZIC1 NR2F1 \
        ITGA4"),
    (Some(Multipotent), "Germ layer", "TBXT MIXL1 EOMES GSC MESP1 MESP2 TBX6 FOXA2 SOX17 CER1 LHX1 GATA6 HAND1 APLNR \
        ISL1 FOXF1 BMP4 LIX1 FGF17"),
    (Some(Multipotent), "Nephron progenitor", "SIX2 CITED1 EYA1 SIX1 PAX2 OSR1 MEOX1 WT1 ITGA8 SALL1 GDNF UNCX"),
    (Some(Multipotent), "Retinal progenitor", "VSX2 RAX SIX6 SIX3 LHX2 PAX6 SFRP2 FGF19 SOX2 DAPL1"),
    (Some(Multipotent), "Hair follicle stem cell", "KRT15 LHX2 SOX9 NFATC1 DIO2 ANGPTL7 FST CXCL14 TBX1 LGR5 COMP"),
    (Some(Unipotent), "Myeloid progenitor", "MPO ELANE PRTN3 AZU1 CTSG MS4A3 RNASE2 RNASE3 CLEC11A PRSS57 CST7 GFI1 \
        CEBPE CEBPA CSF3R MYB CFD SERPINB10 LPO NUCB2"),
    (Some(Unipotent), "Erythroid and platelet progenitor", "GATA1 KLF1 TAL1 GATA2 EPOR TFRC KIT CNRIP1 APOC1 FAM178B \
        CSF2RB ITGA2B GFI1B TFR2 KCNH2 MYB ZFPM1 CA1 ANK1 PKLR"),
    (Some(Unipotent), "Lymphoid progenitor", "DNTT VPREB1 IGLL1 RAG1 RAG2 MME EBF1 CD34 ARPP21 CYGB SOX4 PTCRA ERG \
        AKAP12 MYB"),
    (Some(Unipotent), "Muscle stem cell", "PAX7 MYF5 MYOD1 CDH15 CALCR CHODL MEGF10 FGFR4 MSC CHRDL2 DLK1 SPRY1 ITGA7 \
        NCAM1 PITX2 VGLL2"),
    (Some(Unipotent), "Oligodendrocyte precursor", "PDGFRA CSPG4 OLIG1 OLIG2 SOX10 GPR17 PCDH15 LHFPL3 NEU4 TNR MEGF11 \
        C1QL1 MYT1 MATN4"),
    (Some(Unipotent), "Neuronal progenitor", "EOMES NEUROG1 NEUROG2 NEUROD4 PPP1R17 INSM1 NHLH1 HES6 DLL3 GADD45G DLX1 \
        DLX2 BTG2"),
    (Some(Unipotent), "Spermatogonium", "UTF1 GFRA1 ID4 FGFR3 ZBTB16 NANOS2 NANOS3 PIWIL4 MAGEA4 DMRT1 SOHLH1 SOHLH2 \
        STRA8 MORC1 EGR4 TCF3 UCHL1"),
    (Some(Unipotent), "Basal epithelial cell", "KRT5 KRT14 TP63 KRT15 ITGA6 ITGB4 COL17A1 LAMB3 LAMA3 DST KRT17 BCAM \
        DLK2 S100A2"),
    (Some(Unipotent), "Trophoblast stem cell", "TP63 TEAD4 ELF5 GATA3 TFAP2C VGLL1 PEG10 PAGE4 ITGA6 LRP2 EGFR SIGLEC6 \
        SMAGP MSX2 PARP1"),
    (Some(Unipotent), "Hepatoblast", "AFP DLK1 GPC3 PROX1 HNF4A TBX3 HHEX LGR5 ONECUT1 AHSG"),
    (Some(Unipotent), "Alveolar type 2 cell", "SFTPC SFTPA1 SFTPA2 SFTPB SFTPD NAPSA LAMP3 ABCA3 ETV5 SLC34A2"),
    (Some(Differentiated), "Enterocyte", "FABP2 ALPI APOA4 SI ANPEP KRT20 SLC26A3 GUCA2A CA4 CEACAM7 SLC5A1 RBP2 AQP8 \
        MS4A12"),
    (Some(Differentiated), "Secretory cell", "MUC2 TFF3 SPINK4 FCGBP CLCA1 ZG16 AGR2 DEFA5 DEFA6 REG4 MUC5AC SCGB1A1 \
        TFF1"),
    (Some(Differentiated), "Ciliated cell", "FOXJ1 TPPP3 CIMAP3 CAPS RSPH1 DNAH5 SNTN DRC12 TEKT1"),
    (Some(Differentiated), "Kidney tubule cell", "SLC34A1 CUBN UMOD SLC12A1 SLC12A3 AQP2 NAT8 MIOX KCNJ1 NPHS2 \
        SLC22A6"),
    (Some(Differentiated), "Suprabasal keratinocyte", "KRT1 KRT10 KRTDAP SBSN DMKN IVL FLG DSG1 KRT13 KRT4"),
    (Some(Differentiated), "Spermatid", "PRM1 PRM2 TNP1 TNP2 ACRV1 SPACA1 ODF1 AKAP4 SMCP TSSK6 OAZ3"),
    (Some(Differentiated), "Mature trophoblast", "CGA CGB3 CSH1 CYP19A1 PSG1 PSG3 ERVW-1 SDC1 KISS1 HLA-G NOTUM PAPPA2 \
        HTRA4"),
    (Some(Differentiated), "Photoreceptor", "RHO RCVRN SAG GNAT1 PDE6G NRL ARR3 GUCA1A PDC"),
    (None, "Cell cycle", "MKI67 TOP2A CDK1 CCNB1 CCNB2 CCNA2 UBE2C BIRC5 TYMS PCNA MCM2 MCM3 MCM5 MCM7 RRM2 CDC20 \
        NUSAP1 CENPF TK1 PCLAF"),
];

/// Of the lists that label cell types, those whose cells need not be mature.
const IMMATURE: [&str; 4] = ["Blood progenitor", "Oligodendrocyte precursor", "Epithelial cell", "MDSC"];
/// A programme is scored on this many genes at least, so that one stray gene does not make it.
const FEWEST_COUNTED: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Programme {
    pub name: String,
    pub state: Option<State>,
    /// Places among the model's genes.
    pub genes: Vec<usize>,
}

/// Each programme's state, name and symbols.
pub(super) fn bundled() -> impl Iterator<Item = (Option<State>, &'static str, &'static str)> {
    let mature = cell_types::LISTS.iter().filter(|(name, ..)| !IMMATURE.contains(name));
    PROGRAMMES.iter().copied().chain(mature.map(|&(name, _, genes)| (Some(Differentiated), name, genes)))
}

impl Programme {
    /// The bundled ones, on a sorted list of genes.
    pub(super) fn all(genes: &[String]) -> Vec<Self> {
        let place = |symbol: &str| genes.binary_search_by(|gene| gene.as_str().cmp(symbol)).ok();
        let programme = |(state, name, symbols): (_, &str, &str)| Self {
            name: name.into(),
            state,
            genes: symbols.split(' ').filter_map(place).collect(),
        };
        bundled().map(programme).collect()
    }

    /// The better half of its measured genes.
    pub(super) fn counted(&self, measured: &[bool]) -> usize {
        self.genes.iter().filter(|&&gene| measured[gene]).count().div_ceil(2).max(FEWEST_COUNTED)
    }

    /// The mean level of its `counted` highest genes.
    pub(super) fn score(&self, levels: &[f32], counted: usize, shown: &mut Vec<f32>) -> f32 {
        shown.clear();
        shown.extend(self.genes.iter().map(|&gene| levels[gene]).filter(|&level| level > 0.0));
        shown.sort_unstable_by(|a, b| b.total_cmp(a));
        shown.iter().take(counted).sum::<f32>() / counted as f32
    }
}
