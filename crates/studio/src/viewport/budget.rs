//! How many segments of paths the GPU is given: a guess from its kind, then tuned by how long frames take.

use eframe::wgpu::DeviceType;

const RANGE: [usize; 2] = [40_000, 800_000];
/// Frames that are timed for one decision.
const FRAMES: usize = 7;
/// In seconds. They are further apart than one step is large, so that the budget settles.
const QUICK: f32 = 1.0 / 52.0;
const SLOW: f32 = 1.0 / 24.0;

pub struct SegmentBudget {
    pub segments: usize,
    times: Vec<f32>,
}

impl SegmentBudget {
    pub fn new(device: DeviceType) -> Self {
        let segments = match device {
            DeviceType::Cpu => 80_000,
            DeviceType::DiscreteGpu => 500_000,
            _ => 200_000,
        };
        Self { segments, times: Vec::new() }
    }

    /// Takes the time of one of a run of frames that drew the scene as fast as they could, and this many segments.
    pub fn observe(&mut self, seconds: f32, drawn: usize) {
        self.times.push(seconds);
        if self.times.len() < FRAMES {
            return;
        }
        self.times.sort_by(f32::total_cmp);
        let tuned = match self.times[FRAMES / 2] {
            ..QUICK => self.segments * 3 / 2,
            SLOW.. => self.segments * 2 / 3,
            _ => self.segments,
        };
        // A cloud that is far below the budget says nothing about it.
        if drawn >= self.segments / 2 {
            self.segments = tuned.clamp(RANGE[0], RANGE[1]);
        }
        self.times.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_settles_where_the_gpu_keeps_up() {
        for (device, segments_a_second) in [(DeviceType::DiscreteGpu, 3e6), (DeviceType::Cpu, 2e7)] {
            let mut budget = SegmentBudget::new(device);
            let frame_time =
                |budget: &SegmentBudget| (budget.segments as f32 / segments_a_second).max(1.0 / 60.0);
            for _ in 0..200 {
                budget.observe(frame_time(&budget), budget.segments);
            }
            assert!((QUICK..SLOW).contains(&frame_time(&budget)), "{}", budget.segments);
        }
    }
}
