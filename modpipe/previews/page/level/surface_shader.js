// How a surface is drawn. Each variant is compiled with only what it needs:
//   what it writes   COLOUR, GLOW (the source of bloom) or PICK (which texture is where)
//   the surface      CUTOUT, LIQUID, OVERLAY, LIGHTMAP, EMISSIVE, FACETS, PANORAMA, LAYERS
//   the settings     SHARP, CARTOON, COLORMAP

const vertex = `
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in float light;
layout(location = 3) in vec2 lightmapUv;
layout(location = 4) in vec2 overlayUv;
uniform mat4 projection;
out vec3 vPosition;
out vec2 vUv, vOverlayUv;
centroid out vec3 vLight;

void main() {
  gl_Position = projection * vec4(position, 1);
  vPosition = position;
  vUv = uv;
  vOverlayUv = overlayUv;
  vLight = vec3(lightmapUv, light);
}`;

const sampling = `
vec4 texel(sampler2D picture, vec2 uv) {
#ifdef SHARP
  // Neighbours are blended only within one pixel of the screen from the seam between them.
  vec2 size = vec2(textureSize(picture, 0)), at = uv * size, seam = floor(at + 0.5);
  at = seam + clamp((at - seam) / clamp(fwidth(at), 1e-5, 1.0), -0.5, 0.5);
  return textureGrad(picture, at / size, 0.7 * dFdx(uv), 0.7 * dFdy(uv));
#else
  return texture(picture, uv);
#endif
}`;

const skies = `
#ifdef PANORAMA
uniform vec4 panorama; // repeats, horizon, slope and tiled_to, as in games/mesh.py
vec3 sky(vec3 ray) {
  float turns = atan(-ray.z, ray.x) / 6.2831853, slope = ray.y / length(ray.xz);
  vec2 uv = vec2(turns * panorama.x, panorama.y - slope / panorama.z);
  float edge = 0.5 / float(textureSize(picture, 0).y), beyond = max(-uv.y, uv.y - 1.0);
  uv.y = clamp(uv.y, edge, 1.0 - edge);
  if (panorama.w > 0.0) {
    uv.y = panorama.y - clamp(slope, -panorama.w, panorama.w) / panorama.z;
    beyond = (abs(slope) - panorama.w) / panorama.z;
  }
  // Above and below the picture, its last row fades to one colour.
  if (beyond < 0.0) return textureLod(picture, uv, 0.0).rgb;
  vec3 cap = vec3(0);
  for (float u = 0.0; u < 1.0; u += 0.25) cap += textureLod(picture, vec2(u, uv.y), 0.0).rgb / 4.0;
  return mix(textureLod(picture, uv, 0.0).rgb, cap, smoothstep(0.0, 0.12, beyond));
}
#endif

#ifdef LAYERS
vec4 layer(vec2 uv, float left) {
  float edge = 0.5 / float(textureSize(picture, 0).x);
  return textureLod(picture, vec2(left + clamp(fract(uv.x) / 2.0, edge, 0.5 - edge), uv.y), 0.0);
}

// The left half drifts in front of the right half, and is open where it is black or see-through.
vec3 sky(vec3 ray) {
  vec2 uv = normalize(ray * vec3(1, 3, -1)).xz * 378.0 / 128.0;
  vec4 front = layer(uv + time / 8.0, 0.0);
  float cloud = smoothstep(0.0, 0.06, front.r + front.g + front.b) * step(0.5, front.a);
  return mix(layer(uv + time / 16.0, 0.5).rgb, front.rgb, cloud);
}
#endif`;

const lighting = `
uniform vec4 falloff; // gain, offset, reach and nearest, as in games/mesh.py
uniform float ambient;

vec3 lightHere() {
  float depth = max(1.0 / gl_FragCoord.w, falloff.w);
  vec3 light = vec3(clamp(falloff.x * vLight.z + falloff.y + falloff.z / depth, 0.0, 1.0));
#ifdef LIGHTMAP
  light *= texture(lightmap, vLight.xy).rgb * (255.0 / 128.0);
#endif
  light = max(light, ambient);
#ifdef FACETS
  // With no picture on them, walls can be told apart only by the way that they face.
  light *= 0.75 + dot(normalize(cross(dFdx(vPosition), dFdy(vPosition))), vec3(0.2, 0.25, 0.1));
#endif
#ifdef CARTOON
  light = (floor(light * 4.0 + 0.13) + 1.3) / 4.6; // full light must not lie on the edge of a step
#endif
  return light;
}

#ifdef COLORMAP
uniform float plainRow, blendRows;

vec3 shade(vec3 colour, vec3 light) {
  ivec3 cell = ivec3(colour * 255.0 + 0.5) >> 2;
  int place = (cell.b * 64 + cell.g) * 64 + cell.r;
  int entry = int(texelFetch(entries, ivec2(place % 512, place / 512), 0).r * 255.0 + 0.5);
  // The colormap's last row is the palette itself.
  int palette = textureSize(colormap, 0).y - 1;
  float level = max(max(light.r, light.g), max(light.b, 1e-4));
  float row = min(level * plainRow + 1e-3, float(palette - 1));
  vec3 darker = texelFetch(colormap, ivec2(entry, row), 0).rgb;
  vec3 lighter = texelFetch(colormap, ivec2(entry, min(int(row) + 1, palette - 1)), 0).rgb;
  // What the palette lacks of a true colour is dimmed evenly, so that such art keeps its detail.
  vec3 rest = colour - texelFetch(colormap, ivec2(entry, palette), 0).rgb;
  float shownRow = mix(floor(row), row, blendRows);
  vec3 shaded = mix(darker, lighter, fract(row) * blendRows) + rest * shownRow / plainRow;
  return shaded * max(light, 1e-4) / level; // which gives it the light's hue
}
#else
vec3 shade(vec3 colour, vec3 light) { return colour * light; }
#endif`;

const samplers = [
  "picture",
  "glow",
  "overlay",
  "overlayGlow",
  "overlayHoles",
  "lightmap",
  "entries",
  "colormap",
];

const fragment = `
uniform sampler2D ${samplers.join(", ")};
uniform vec3 eye;
uniform vec4 tint, overlayTint;
uniform float time, batch;
in vec3 vPosition;
in vec2 vUv, vOverlayUv;
centroid in vec3 vLight;
#ifdef PICK
out highp uvec4 result;
#else
out vec4 result;
#endif
${sampling}
${skies}
${lighting}

// Glows, cutouts and overlays come multiplied by their alpha.
void main() {
  vec4 colour, shine = vec4(0);
  float covered = 0.0;
#if defined(PANORAMA) || defined(LAYERS)
  colour = vec4(sky(vPosition - eye), 1);
#else
  vec2 uv = vUv;
  #ifdef LIQUID
  uv += 0.125 * sin(3.14159265 * uv.yx + time);
  #endif
  colour = texel(picture, uv);
  #ifndef CUTOUT
  colour.a = 1.0;
  #endif
  #ifdef EMISSIVE
  shine = texel(glow, uv);
  #endif
  #ifdef OVERLAY
  vec4 top = texel(overlay, vOverlayUv);
  covered = top.a;
  colour = colour * (1.0 - covered) + top;
  shine = shine * (1.0 - covered) + texel(overlayGlow, vOverlayUv);
  if (texel(overlayHoles, vOverlayUv).r > 0.5) discard;
  #endif
  #ifdef CUTOUT
  if (colour.a < 0.5) discard;
  colour /= colour.a;
  #endif
#endif

#if defined(PICK)
  result = uvec4(floatBitsToUint(vPosition), uint(2.0 * batch + 2.0 + step(0.5, covered)));
#elif defined(GLOW)
  result = vec4(shine.rgb, 1);
#else
  #if defined(PANORAMA) || defined(LAYERS)
  vec3 lit = colour.rgb;
  #else
    #ifdef CARTOON
  // The cartoon look takes this much away, which would leave dark art as black as the ink.
  colour.rgb += 15.0 / 255.0;
    #endif
  vec3 lit = shade(min(colour.rgb, 1.0), lightHere()) * (1.0 - shine.a) + shine.rgb;
  #endif
  vec4 wash = mix(tint, overlayTint, covered);
  result = vec4(mix(lit, wash.rgb * (0.4 + dot(colour.rgb + lit, vec3(0.3))), wash.a), 1);
#endif
}`;

export const SURFACE_SHADER = { vertex, fragment, samplers };
