// Copies the picked rows that lie in one piece of a table.

struct Settings {
    columns: u32,
    first: u32,
    count: u32,
    piece_start: u32,
    piece_rows: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> piece: array<f32>;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let index = flat_index(id, workgroups);
    if index >= settings.count * settings.columns {
        return;
    }
    let place = settings.first + index / settings.columns;
    let column = index % settings.columns;
    // A pick before the piece wraps round to a large number.
    let row = this_step.picks[place] - settings.piece_start;
    if row < settings.piece_rows {
        output[place * settings.columns + column] = piece[row * settings.columns + column];
    }
}
