// One invocation takes a row.

struct Settings {
    rows: u32,
    columns: u32,
    evenness: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> logits: array<f32>;
@group(0) @binding(2) var<storage, read> targets: array<f32>;
@group(0) @binding(3) var<storage, read> curvature: array<f32>;
@group(0) @binding(4) var<storage, read_write> gradient: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let row = flat_index(id, workgroups);
    if row >= settings.rows {
        return;
    }
    let columns = settings.columns;
    let start = row * columns;
    var largest = logits[start];
    for (var i = 0u; i < columns; i++) {
        largest = max(largest, logits[start + i]);
    }
    var total = 0.0;
    for (var i = 0u; i < columns; i++) {
        total += exp(logits[start + i] - largest);
    }
    let log_total = largest + log(total);
    var flattened_total = 0.0;
    for (var i = 0u; i < columns; i++) {
        flattened_total += exp(exp(logits[start + i] - log_total));
    }

    // The gradient first holds the slope with respect to each share.
    var mean = 0.0;
    for (var i = 0u; i < columns; i++) {
        var bent = 0.0;
        for (var j = 0u; j < columns; j++) {
            bent += exp(logits[start + j] - log_total) * curvature[i * columns + j];
        }
        let share = exp(logits[start + i] - log_total);
        let uneven = exp(share) / flattened_total - 1.0 / f32(columns);
        let slope = 2.0 * (bent - targets[start + i]) + settings.evenness * uneven;
        gradient[start + i] = slope;
        mean += share * slope;
    }
    for (var i = start; i < start + columns; i++) {
        gradient[i] = exp(logits[i] - log_total) * (gradient[i] - mean) / f32(settings.rows);
    }
}
