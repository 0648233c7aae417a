//! The bundled data. The command has them built in, and the worker fetches each when it is first needed.

use std::io::Read;
use std::rc::Rc;

use super::{Host, JobError, Session};
use crate::atlas::Atlas;
use crate::data::genes::GeneTable;
use crate::formats::{self, InputFile};
use crate::potency::{Model, Network};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Asset {
    Atlas,
    Genes,
    Network,
    PotencyModel,
}

impl Asset {
    /// On the site. Some hosts unpack a file named .gz on the way, and some do not.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Atlas => "atlas.bin",
            Self::Genes => "genes.bin",
            Self::Network => "network.bin",
            Self::PotencyModel => "potency_model.json",
        }
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub(super) fn built_in(self) -> &'static [u8] {
        match self {
            Self::Atlas => include_bytes!("../../assets/atlas.bin.gz"),
            Self::Genes => include_bytes!("../../assets/genes.tsv.gz"),
            Self::Network => include_bytes!("../../assets/network.tsv.gz"),
            Self::PotencyModel => include_bytes!("../../assets/potency_model.json"),
        }
    }

    fn error(self, cause: impl ToString) -> JobError {
        let what = match self {
            Self::Atlas => "atlas of cell types",
            Self::Genes => "table of gene names",
            Self::Network => "interaction network",
            Self::PotencyModel => "potency model",
        };
        JobError::Asset { what, cause: cause.to_string() }
    }

    async fn load(self, host: &impl Host) -> Result<InputFile, JobError> {
        Ok(InputFile::new(self.file_name(), host.asset(self).await.map_err(|cause| self.error(cause))?))
    }

    async fn unpack(self, host: &impl Host) -> Result<Vec<u8>, JobError> {
        let (packed, mut bytes) = (self.load(host).await?, Vec::new());
        flate2::read::GzDecoder::new(packed.stored()).read_to_end(&mut bytes).map_err(|error| self.error(error))?;
        Ok(bytes)
    }
}

impl Session {
    pub(super) async fn load_gene_table(&mut self, host: &impl Host) -> Result<Rc<GeneTable>, JobError> {
        if let Some(table) = &self.gene_table {
            return Ok(Rc::clone(table));
        }
        let text = String::from_utf8(Asset::Genes.unpack(host).await?).map_err(|error| Asset::Genes.error(error))?;
        Ok(Rc::clone(self.gene_table.insert(Rc::new(GeneTable::parse(&text)))))
    }

    pub(super) async fn load_atlas(&mut self, host: &impl Host) -> Result<Rc<Atlas>, JobError> {
        if let Some(atlas) = &self.atlas {
            return Ok(Rc::clone(atlas));
        }
        let atlas =
            Atlas::parse(&Asset::Atlas.unpack(host).await?).ok_or_else(|| Asset::Atlas.error("it is damaged"))?;
        Ok(Rc::clone(self.atlas.insert(Rc::new(atlas))))
    }

    /// From one of the session's files, or else the bundled one.
    pub(super) async fn potency_model(&mut self, file: Option<usize>, host: &impl Host) -> Result<Rc<Model>, JobError> {
        if !self.models.contains_key(&file) {
            let model = match file {
                Some(place) => formats::read_model(&self.files[place])?,
                None => formats::read_model(&Asset::PotencyModel.load(host).await?)?,
            };
            self.models.insert(file, model.into());
        }
        Ok(Rc::clone(&self.models[&file]))
    }

    /// From one of the session's files, or else the bundled one.
    pub(super) async fn network(&self, file: Option<usize>, host: &impl Host) -> Result<Network, JobError> {
        Ok(match file {
            Some(place) => formats::read_network(&self.files[place])?,
            None => formats::read_network(&Asset::Network.load(host).await?)?,
        })
    }
}
