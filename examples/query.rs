//! A query over columns with nulls, checked against the host:
//!
//! ```sql
//! SELECT region, SUM(cents), COUNT(cents) FROM orders JOIN customers ON customer = id
//! WHERE day >= 300 GROUP BY region ORDER BY SUM(cents) DESC
//! ```

use std::collections::{BTreeMap, HashMap};

use warpsmith::prelude::*;

const FIRST_DAY: u16 = 300;

/// The sum and the count of the values that are not null.
type Total = (u64, u64);

#[device]
fn add(a: Total, b: Total) -> Total {
    (a.0 + b.0, a.1 + b.1)
}

#[device]
fn total_of(cents: Option<u32>) -> Total {
    cents.map_or((0, 0), |cents| (cents as u64, 1))
}

fn column<T>(len: usize, mut value: impl FnMut() -> T) -> Vec<Option<T>> {
    (0..len).map(|_| (fastrand::u8(..10) > 0).then(&mut value)).collect()
}

fn main() -> warpsmith::Result<()> {
    let (dev, orders) = (Device::auto()?, 100_000);
    let ids: Vec<u32> = (0..1000).map(|row| row * 7 % 1500).collect();
    let regions = column(ids.len(), || fastrand::char('A'..='F'));
    let customers = column(orders, || fastrand::u32(..1500));
    let (days, cents) =
        (column(orders, || fastrand::u16(..365)), column(orders, || fastrand::u32(..10_000)));

    // Join: look each order's customer up among the sorted ids. A null matches nothing.
    let (mut id, mut region) = (dev.upload(&ids)?, dev.upload(&regions)?);
    id.sort_pairs(&mut region)?;
    let find = device_fn!(move |customer: Option<u32>| -> Option<usize> {
        id.binary_search(&customer?).ok()
    });
    let (matches, day) = (dev.upload(&customers)?.map(find)?, dev.upload(&days)?);

    // Filter: keep the numbers of the rows, and gather each column by them.
    let passes = device_fn!(move |row: usize| -> bool {
        matches[row].is_some() && day[row] >= Some(FIRST_DAY)
    });
    let rows = Array::arange(&dev, 0, orders, 1)?.filter(passes)?;
    let mut keys =
        rows.map(device_fn!(move |row: usize| -> Option<char> { region[matches[row]?] }))?;
    let mut values = dev.upload(&cents)?.gather(&rows)?;

    // Group, with the null region as a group of its own, and order.
    keys.sort_pairs(&mut values)?;
    let terms = values.mapped(device_fn!(|cents: Option<u32>| total_of(cents)));
    let (mut groups, mut totals) =
        terms.reduce_runs(&keys, device_fn!(|a: Total, b: Total| add(a, b)))?;
    totals.sort_pairs_with(
        &mut groups,
        Order::descending().by_key(device_fn!(|total: Total| total.0)),
    )?;
    let found: Vec<_> = groups.to_vec()?.into_iter().zip(totals.to_vec()?).collect();

    let (region_of, mut expected) =
        (HashMap::<_, _>::from_iter(ids.iter().zip(regions)), BTreeMap::new());
    for row in (0..orders).filter(|&row| days[row] >= Some(FIRST_DAY)) {
        if let Some(&region) = customers[row].and_then(|id| region_of.get(&id)) {
            let total = expected.entry(region).or_default();
            *total = add(*total, total_of(cents[row]));
        }
    }
    let mut expected = Vec::from_iter(expected);
    expected.sort_by_key(|&(_, (sum, _))| std::cmp::Reverse(sum));
    assert_eq!(found, expected);
    for (region, (sum, count)) in found {
        println!("region {}: {sum} cents in {count} orders", region.unwrap_or('?'));
    }
    Ok(())
}
