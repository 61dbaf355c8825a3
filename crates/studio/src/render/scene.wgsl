// Every shader of a picture. Colours come in and go out as sRGB; light is summed in linear terms.

struct Uniforms {
    clip_from_world: mat4x4<f32>,
    shadow_from_world: mat4x4<f32>,
    // The eye with w = 1, or the direction towards it with w = 0.
    eye: vec4<f32>,
    // The point looked at, and its distance.
    focus: vec4<f32>,
    // The direction towards the sun, and the size of a shadow texel in metres.
    sun: vec4<f32>,
    sky: vec4<f32>,
    horizon: vec4<f32>,
    // Width and height in pixels, pixels for each point, and the size of a shadow texel in its texture.
    screen: vec4<f32>,
    // The width and height of the backdrop in pixels, which are 0 if there is none.
    backdrop: vec2<f32>,
    // 1 or 0.
    has_grid: f32,
    // The most that a shadow's edge spreads each way, in metres.
    penumbra: f32,
}

@group(0) @binding(0) var<uniform> frame: Uniforms;
@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;
// The same map: OpenGL cannot read a texture that it compares with.
@group(1) @binding(2) var shadow_depths: texture_2d<f32>;
@group(1) @binding(3) var backdrop_image: texture_2d<f32>;
@group(1) @binding(4) var backdrop_sampler: sampler;

const DIE = 1u;
const BALL = 2u;
const FLAT = 3u;
const HATCHED = 4u;

// How much a shadow's edge spreads each way, for each metre from what casts it.
const SUN_SPREAD = 0.07;
// The least and the most that it spreads: in texels, and as a share of the shadow map's side.
const SHARPEST = 1.3;
const SOFTEST = 0.016;
const SEARCHES = 12;
const COMPARISONS = 24;

fn to_linear(color: vec3<f32>) -> vec3<f32> {
    return color * color;
}

fn to_srgb(color: vec3<f32>) -> vec3<f32> {
    return sqrt(color);
}

fn sky(pixel: vec2<f32>) -> vec3<f32> {
    return mix(frame.sky.rgb, frame.horizon.rgb, min(2.0 * pixel.y / frame.screen.y, 1.0));
}

// It is clear outside its own rectangle.
fn backdrop(pixel: vec2<f32>) -> vec4<f32> {
    let size = frame.backdrop;
    let offset = pixel - 0.5 * frame.screen.xy;
    if any(abs(offset) >= 0.5 * size) {
        return vec4(0.0);
    }
    let shrink = vec2<f32>(textureDimensions(backdrop_image)) / size;
    return textureSampleLevel(backdrop_image, backdrop_sampler, offset / size + 0.5, log2(min(shrink.x, shrink.y)) - 0.25);
}

fn towards_eye(world: vec3<f32>) -> vec3<f32> {
    return normalize(frame.eye.xyz - world * frame.eye.w);
}

// Brings a point a little nearer without moving it on screen, so that it wins against a surface that it lies on.
fn lifted(world: vec3<f32>) -> vec4<f32> {
    return frame.clip_from_world * vec4(world + towards_eye(world) * frame.focus.w * 0.002, 1.0);
}

// The same turn for every point of a spiral that covers a disc evenly. It has no noise, which would bloat a film.
fn next_on_spiral(way: vec2<f32>) -> vec2<f32> {
    return mat2x2(-0.7373689, 0.6754903, -0.6754903, -0.7373689) * way;
}

// A place or a step in the world, as one in the shadow map: across, down and in depth.
fn in_shadow_map(world: vec4<f32>) -> vec3<f32> {
    return (frame.shadow_from_world * world).xyz * vec3(0.5, -0.5, 1.0) + vec3(0.5, 0.5, 0.0) * world.w;
}

// Percentage-closer soft shadows (Fernando, 2005): find how far away the blockers are, and blur by as much. The
// samples lie in the surface's own plane, so that a slope does not shadow itself.
fn sunlight(world: vec3<f32>, normal: vec3<f32>) -> f32 {
    let texel = frame.sun.w;
    var centre = in_shadow_map(vec4(world + normal * 1.5 * texel, 1.0));
    if any(abs(centre.xy - 0.5) > vec2(0.4975)) || centre.z < 0.0 {
        return 1.0;
    }
    centre.z = min(centre.z, 0.99);
    let tangent = normalize(cross(normal, select(vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0), abs(normal.x) > 0.7)));
    let plane = mat2x3(in_shadow_map(vec4(tangent, 0.0)), in_shadow_map(vec4(cross(normal, tangent), 0.0)));
    let side = 1.0 / frame.screen.w;
    let widest = max(min(SOFTEST * side * texel, frame.penumbra), SHARPEST * texel);

    var way = vec2(1.0, 0.0);
    var blockers = 0.0;
    var gaps = 0.0;
    for (var index = 0; index < SEARCHES; index++) {
        let at = centre + plane * way * widest * sqrt(f32(index) / f32(SEARCHES - 1));
        let gap = at.z - textureLoad(shadow_depths, vec2<i32>(clamp(at.xy * side, vec2(0.0), vec2(side - 1.0))), 0).r;
        blockers += select(0.0, 1.0, gap > 0.0);
        gaps += max(gap, 0.0);
        way = next_on_spiral(way);
    }
    if blockers == 0.0 {
        return 1.0;
    }
    let metres = gaps / blockers / -in_shadow_map(vec4(frame.sun.xyz, 0.0)).z;
    let radius = clamp(SUN_SPREAD * metres, SHARPEST * texel, widest);
    var light = 0.0;
    for (var index = 0; index < COMPARISONS; index++) {
        let at = centre + plane * way * radius * sqrt((f32(index) + 0.5) / f32(COMPARISONS));
        light += textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy, at.z);
        way = next_on_spiral(way);
    }
    return light / f32(COMPARISONS);
}

// Sky

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 1.0, 1.0);
}

@fragment
fn sky_fragment(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let behind = backdrop(pixel.xy);
    return vec4(mix(sky(pixel.xy), behind.rgb, behind.a), 1.0);
}

// Solids

struct Corner {
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) color: vec4<f32>,
}

struct Instance {
    @location(3) position: vec3<f32>,
    @location(4) rotation: vec4<f32>,
    @location(5) scale: vec3<f32>,
    @location(6) color: vec4<f32>,
    @location(7) shading: u32,
}

struct Surface {
    @builtin(position) clip: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) own: vec3<f32>,
    @location(3) color: vec4<f32>,
    @location(4) @interpolate(flat) shading: u32,
    @location(5) @interpolate(flat) rotation: vec4<f32>,
    @location(6) uv: vec2<f32>,
}

fn turn(q: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn place(corner: Corner, instance: Instance) -> vec3<f32> {
    return instance.position + turn(instance.rotation, corner.position * instance.scale);
}

@vertex
fn shadow_vertex(corner: Corner, instance: Instance) -> @builtin(position) vec4<f32> {
    return frame.shadow_from_world * vec4(place(corner, instance), 1.0);
}

fn surface(corner: Corner, instance: Instance, uv: vec2<f32>) -> Surface {
    let world = place(corner, instance);
    var clip = frame.clip_from_world * vec4(world, 1.0);
    if instance.shading >= FLAT {
        clip = lifted(world);
    }
    let normal = turn(instance.rotation, corner.normal / instance.scale);
    return Surface(clip, world, normal, corner.position, corner.color * instance.color, instance.shading, instance.rotation, uv);
}

@vertex
fn solid_vertex(corner: Corner, instance: Instance) -> Surface {
    return surface(corner, instance, vec2(0.0));
}

@vertex
fn textured_vertex(corner: Corner, instance: Instance, @location(8) uv: vec2<f32>) -> Surface {
    return surface(corner, instance, uv);
}

// The distance to the nearest pip of a face of the unit cube. +Y is 6, +X is 2, +Z is 3; opposite faces sum to 7.
fn pip_distance(p: vec3<f32>) -> f32 {
    let a = abs(p);
    var uv = p.xy;
    var count = select(4u, 3u, p.z > 0.0);
    if a.y >= max(a.x, a.z) {
        uv = p.xz;
        count = select(1u, 6u, p.y > 0.0);
    } else if a.x >= a.z {
        uv = p.yz;
        count = select(5u, 2u, p.x > 0.0);
    }
    let centre = select(9.0, length(uv), (count & 1u) == 1u);
    let diagonal = select(9.0, min(length(uv - 0.5), length(uv + 0.5)), count >= 2u);
    let corners = select(9.0, length(abs(uv) - 0.5), count >= 4u);
    let sides = select(9.0, length(abs(uv) - vec2(0.5, 0.0)), count == 6u);
    return min(min(centre, diagonal), min(corners, sides));
}

// `base` multiplies the surface's own colour.
fn shade(in: Surface, base: vec3<f32>) -> vec4<f32> {
    let blur = 0.5 * length(fwidth(in.own));
    let facet = cross(dpdx(in.world), dpdy(in.world));
    if in.shading == FLAT {
        return in.color;
    }
    if in.shading == HATCHED {
        let stripe = abs(fract((in.clip.x + in.clip.y) / (11.0 * frame.screen.z)) - 0.5);
        return vec4(in.color.rgb, in.color.a * (0.5 + 2.0 * (1.0 - smoothstep(0.08, 0.2, stripe))));
    }
    let eye = towards_eye(in.world);
    var normal = normalize(in.normal);
    // Meshes may be open or inside out, so the side that is seen is the outside.
    let away = dot(facet, normal) * dot(facet, eye) < 0.0;
    normal = select(normal, -normal, away);
    if away && in.color.a < 0.999 {
        discard;
    }
    let sun = sunlight(in.world, normal);
    var color = to_linear(in.color.rgb * base);
    let dark = dot(color, vec3(0.3, 0.6, 0.1)) < 0.25;
    if in.shading == DIE {
        let pip = 1.0 - smoothstep(0.185 - blur, 0.185 + blur, pip_distance(in.own));
        color = mix(color, vec3(select(0.012, 0.9, dark)), pip);
        normal = turn(in.rotation, normalize(in.own - clamp(in.own, vec3(-0.88), vec3(0.88))));
    } else if in.shading == BALL {
        let band = 1.0 - smoothstep(0.1 - blur, 0.1 + blur, min(abs(in.own.x), abs(in.own.y) + 0.05));
        color = mix(color, select(color * 0.3, vec3(0.8), dark), 0.8 * band);
    }
    let direct = max(dot(normal, frame.sun.xyz), 0.0) * sun;
    let ambient = 0.2 + 0.12 * normal.y + 0.26 * max(dot(normal, eye), 0.0);
    let shine = 0.14 * sun * pow(max(dot(normal, normalize(eye + frame.sun.xyz)), 0.0), 48.0);
    let light = ambient * vec3(0.96, 0.99, 1.06) + 0.62 * direct * vec3(1.04, 1.0, 0.93);
    return vec4(to_srgb(color * light + shine), in.color.a);
}

@fragment
fn solid_fragment(in: Surface) -> @location(0) vec4<f32> {
    return shade(in, vec3(1.0));
}

@group(2) @binding(0) var base_image: texture_2d<f32>;
@group(2) @binding(1) var base_sampler: sampler;

@fragment
fn textured_fragment(in: Surface) -> @location(0) vec4<f32> {
    // A little sharper than is safe from shimmer, so that lettering can be read on a surface that turns away.
    let base = textureSampleBias(base_image, base_sampler, in.uv, -0.5);
    let color = shade(in, base.rgb);
    if base.a < 0.5 {
        discard;
    }
    return color;
}

// Outlines

// The direction on screen in which this copy of the solids is moved.
@group(2) @binding(0) var<uniform> nudge: vec4<f32>;

struct Tinted {
    @builtin(position) clip: vec4<f32>,
    @location(0) color: vec4<f32>,
}

@vertex
fn silhouette_vertex(corner: Corner, instance: Instance) -> Tinted {
    return Tinted(frame.clip_from_world * vec4(place(corner, instance), 1.0), instance.color);
}

@vertex
fn outline_vertex(corner: Corner, instance: Instance) -> Tinted {
    let clip = frame.clip_from_world * vec4(place(corner, instance), 1.0);
    let offset = nudge.xy * 4.0 * frame.screen.z / frame.screen.xy;
    return Tinted(vec4(clip.xy + offset * clip.w, clip.zw), instance.color);
}

@fragment
fn tinted_fragment(in: Tinted) -> @location(0) vec4<f32> {
    return in.color;
}

// Ground

@vertex
fn ground_vertex(@builtin(vertex_index) index: u32, instance: Instance) -> Surface {
    let inverse = vec4(-instance.rotation.xyz, instance.rotation.w);
    let centre = turn(inverse, frame.focus.xyz - instance.position);
    let corner = vec2(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let reach = 14.0 * frame.focus.w;
    let own = vec3(centre.x + corner.x * reach, 0.0, centre.z + corner.y * reach);
    let world = instance.position + turn(instance.rotation, own);
    let normal = turn(instance.rotation, vec3(0.0, 1.0, 0.0));
    return Surface(frame.clip_from_world * vec4(world, 1.0), world, normal, own, instance.color, 0u, instance.rotation, vec2(0.0));
}

// How much of a pixel is covered by lines `step` metres apart. They fade before they would shimmer.
fn grid(p: vec2<f32>, pixel: vec2<f32>, step: f32) -> f32 {
    let gap = abs(fract(p / step - 0.5) - 0.5) * step / pixel;
    let line = (1.0 - min(gap, vec2(1.0))) * smoothstep(vec2(4.0), vec2(40.0), step / pixel);
    return max(line.x, line.y);
}

@fragment
fn ground_fragment(in: Surface) -> @location(0) vec4<f32> {
    let pixel = max(fwidth(in.own.xz) * frame.screen.z, vec2(1e-9));
    let level = 0.30103 * log2(frame.focus.w * 0.6);
    let step = exp2(3.321928 * floor(level));
    let fine = grid(in.own.xz, pixel, 0.1 * step) * (1.0 - fract(level));
    let lines = max(max(0.4 * fine, (1.0 - 0.6 * fract(level)) * grid(in.own.xz, pixel, step)), grid(in.own.xz, pixel, 10.0 * step));
    let axes = 1.0 - min(abs(in.own.xz) / pixel / 1.2, vec2(1.0));
    let ink = select(vec3(1.0), vec3(0.0), frame.horizon.g > 0.5);
    var mark = vec4(ink, 0.13 * lines);
    mark = mix(mark, vec4(0.9, 0.3, 0.32, 0.45), axes.y);
    mark = mix(mark, vec4(0.3, 0.5, 0.95, 0.45), axes.x);
    mark.a *= frame.has_grid;
    let near = 1.0 - smoothstep(0.8, 7.0, distance(in.world, frame.focus.xyz) / frame.focus.w);
    if in.color.a == 0.0 {
        return vec4(mark.rgb, mark.a * near);
    }
    let sun = sunlight(in.world, in.normal);
    let shadow = mix(select(0.6, 0.76, frame.horizon.g > 0.5), 1.0, sun);
    let own = mix(sky(in.clip.xy), mix(in.color.rgb, mark.rgb, mark.a) * shadow, near * near);
    let behind = backdrop(in.clip.xy);
    return vec4(mix(own, mix(behind.rgb, mark.rgb, mark.a * near) * mix(0.6, 1.0, sun), behind.a), 1.0);
}

// Lines

struct Pen {
    tint: vec4<f32>,
    width: f32,
}

@group(2) @binding(0) var<uniform> pen: Pen;

@vertex
fn hairline_vertex(@location(0) position: vec3<f32>, @location(1) color: vec4<f32>) -> Tinted {
    return Tinted(lifted(position), color * pen.tint);
}

@vertex
fn line_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) start: vec3<f32>,
    @location(1) color: vec4<f32>,
    @location(2) end: vec3<f32>,
) -> Tinted {
    var a = lifted(start);
    var b = lifted(end);
    // An end behind the near plane has no place on screen, so the segment is cut there first.
    if a.z < 0.0 && b.z > 0.0 {
        a = mix(a, b, a.z / (a.z - b.z));
    } else if b.z < 0.0 && a.z > 0.0 {
        b = mix(b, a, b.z / (b.z - a.z));
    }
    let along = (b.xy / b.w - a.xy / a.w) * frame.screen.xy;
    let across = vec2(-along.y, along.x) / max(length(along), 1e-9);
    let side = f32(index & 1u) * 2.0 - 1.0;
    let clip = select(a, b, index >= 2u);
    let offset = across * side * pen.width * frame.screen.z / frame.screen.xy;
    return Tinted(vec4(clip.xy + offset * clip.w, clip.zw), color * pen.tint);
}
