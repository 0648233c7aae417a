// One workgroup takes all rows, so that the loss is summed in a fixed order without atomics.

struct Settings {
    rows: u32,
    columns: u32,
    weight: f32,
    log_columns: u32,
    log_column: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> logits: array<f32>;
@group(0) @binding(2) var<storage, read> targets: array<f32>;
@group(0) @binding(3) var<storage, read_write> gradient: array<f32>;
@group(0) @binding(4) var<storage, read_write> loss_log: array<f32>;

var<workgroup> losses: array<f32, 256>;

// Writes the row's gradient and returns its loss.
fn row_loss(row: u32) -> f32 {
    let start = row * settings.columns;
    let end = start + settings.columns;
    var largest = logits[start];
    var mass = 0.0;
    for (var i = start; i < end; i++) {
        largest = max(largest, logits[i]);
        mass += targets[i];
    }
    var total = 0.0;
    for (var i = start; i < end; i++) {
        total += exp(logits[i] - largest);
    }
    let log_total = largest + log(total);
    let scale = settings.weight / f32(settings.rows);
    var loss = 0.0;
    for (var i = start; i < end; i++) {
        let log_share = logits[i] - log_total;
        gradient[i] = scale * (mass * exp(log_share) - targets[i]);
        if targets[i] > 0.0 {
            loss += targets[i] * (log(targets[i]) - log_share);
        }
    }
    return loss;
}

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) lane: u32) {
    var loss = 0.0;
    for (var row = lane; row < settings.rows; row += 256u) {
        loss += row_loss(row);
    }
    losses[lane] = loss;
    for (var width = 128u; width > 0u; width /= 2u) {
        workgroupBarrier();
        if lane < width {
            losses[lane] += losses[lane + width];
        }
    }
    if lane == 0u {
        loss_log[this_step.place * settings.log_columns + settings.log_column] = losses[0] / f32(settings.rows);
    }
}
