//! Queries about nodes.

use super::State;
use super::protocol::{Answer, Query, requests};
use crate::query::Jobs;
use crate::query::nodes::bins::Amount;
use crate::query::nodes::rows::{NodeRows, Order};
use crate::query::nodes::runs::Runs;
use crate::query::nodes::{BadNodes, bad_nodes};
use crate::store::summary::nodes::NodeId;
use crate::view::nodes::Nodes;
use crate::view::nodes::cell::{Cell, Cursor};
use crate::view::nodes::map::{Map, Window};
use crate::view::nodes::report::Report;
use rustc_hash::FxHashMap as HashMap;
use serde::{Deserialize, Serialize};

/// Made when the tab is first opened, so that panning and zooming repeat none of it.
pub struct NodesCache {
    runs: Runs,
    bad: BadNodes,
    peaks: HashMap<NodeId, Amount>,
    /// With the filter that they are for.
    rows: Option<(String, NodeRows)>,
}

impl State {
    fn nodes(&mut self, filter: &str) -> Answer<(Nodes<'_>, &mut HashMap<NodeId, Amount>)> {
        let jobs = Jobs { store: &self.store, fields: &self.fields, redactor: self.hiding.redactor(&self.store) };
        let NodesCache { runs, bad, peaks, rows } = self.nodes.get_or_insert_with(|| {
            let runs = Runs::new(jobs.store);
            NodesCache { bad: bad_nodes(jobs.store, &runs), runs, peaks: HashMap::default(), rows: None }
        });
        let current = match rows.take_if(|(known, _)| known == filter) {
            Some(current) => current,
            None => {
                let selection = self.list.select(jobs, filter)?;
                (filter.into(), NodeRows::new(jobs.store, runs, bad, &selection.without_period(jobs), selection.period))
            }
        };
        Ok((Nodes { jobs, runs, bad, rows: &rows.insert(current).1 }, peaks))
    }
}

requests!(Nodes: NodeReportQuery, NodeMapQuery, NodeCellQuery);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeReportQuery {
    pub filter: String,
}

impl Query for NodeReportQuery {
    type Reply = Report;

    fn answer(self, state: &mut State) -> Answer<Report> {
        let (nodes, _) = state.nodes(&self.filter)?;
        Ok(Report::new(nodes, &self.filter))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeMapQuery {
    pub filter: String,
    pub window: Window,
}

impl Query for NodeMapQuery {
    type Reply = Map;

    fn answer(self, state: &mut State) -> Answer<Map> {
        let (nodes, peaks) = state.nodes(&self.filter)?;
        Ok(Map::draw(nodes, &self.window, peaks))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeCellQuery {
    pub filter: String,
    pub order: Order,
    pub cursor: Cursor,
}

impl Query for NodeCellQuery {
    type Reply = Option<Cell>;

    fn answer(self, state: &mut State) -> Answer<Option<Cell>> {
        let (nodes, _) = state.nodes(&self.filter)?;
        Ok(Cell::describe(nodes, &self.filter, self.order, self.cursor))
    }
}
