//! Pairs the items of two lists for the most equal values, by the Hungarian method.

/// How two items compare, in counts of the values in them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Likeness {
    /// The values that both have.
    pub equal: u64,
    /// Those of them that are neither null nor empty.
    pub equal_values: u64,
    /// The values that differ.
    pub different: u64,
}

/// Pairs the items of two lists, in any order, so that the most values are equal. It gives the partner of
/// each item of the first. Two items that differ and share only nulls stay apart.
///
/// `likenesses` has a row for each of the first list's `rows` items, and a column for each of the other's.
///
/// ```
/// use structout::tree::{Likeness, pair_items};
///
/// let same = Likeness { equal: 2, equal_values: 2, different: 0 };
/// let other = Likeness { equal: 0, equal_values: 0, different: 2 };
/// assert_eq!(pair_items(2, 1, &[other, same]), [None, Some(0)]);
/// ```
///
/// # Panics
///
/// If there are fewer than `rows * columns` likenesses.
pub fn pair_items(rows: usize, columns: usize, likenesses: &[Likeness]) -> Vec<Option<usize>> {
    let weight = |row: usize, column: usize| match likenesses[row * columns + column] {
        Likeness { equal_values: 0, different: 1.., .. } => 0,
        // Equal values count first, and the number of different ones only breaks ties.
        Likeness { equal, different, .. } => {
            ((equal << 32) + (1 << 12) - different.min(1 << 11)) as i64
        }
    };
    let partners = best(rows, columns, &weight).into_iter().enumerate();
    partners.map(|(row, column)| column.filter(|column| weight(row, *column) > 0)).collect()
}

/// The column of each row, if it gets one. No weight is negative.
fn best(rows: usize, columns: usize, weight: &dyn Fn(usize, usize) -> i64) -> Vec<Option<usize>> {
    if rows > columns {
        return rows_of_columns(columns, rows, &|column, row| weight(row, column));
    }
    let mut chosen = vec![None; rows];
    for (column, row) in rows_of_columns(rows, columns, weight).into_iter().enumerate() {
        if let Some(row) = row {
            chosen[row] = Some(column);
        }
    }
    chosen
}

/// Returns the row that each column gets. Every row is placed, so `columns` must be at least
/// `rows`.
fn rows_of_columns(
    rows: usize,
    columns: usize,
    weight: &dyn Fn(usize, usize) -> i64,
) -> Vec<Option<usize>> {
    // Each new row starts in a spare column, from which a chain of moves leads to a free one.
    let spare = columns;
    let mut holder = vec![None; columns + 1];
    let (mut row_price, mut column_price) = (vec![0; rows], vec![0; columns + 1]);
    for new in 0..rows {
        holder[spare] = Some(new);
        let (mut slack, mut came_from) = (vec![i64::MAX; columns], vec![spare; columns]);
        let (mut is_reached, mut at) = (vec![false; columns + 1], spare);
        while let Some(row) = holder[at] {
            is_reached[at] = true;
            for column in (0..columns).filter(|column| !is_reached[*column]) {
                let cost = -weight(row, column) - row_price[row] - column_price[column];
                if cost < slack[column] {
                    (slack[column], came_from[column]) = (cost, at);
                }
            }
            // Among equals, a free column ends the search at once.
            at = (0..columns)
                .filter(|column| !is_reached[*column])
                .min_by_key(|column| (slack[*column], holder[*column].is_some()))
                .expect("a column is free");
            let step = slack[at];
            for column in 0..=columns {
                match holder[column].filter(|_| is_reached[column]) {
                    Some(row) => {
                        row_price[row] += step;
                        column_price[column] -= step;
                    }
                    None => slack[column] -= step,
                }
            }
        }
        while at != spare {
            holder[at] = holder[came_from[at]];
            at = came_from[at];
        }
    }
    holder.truncate(columns);
    holder
}
