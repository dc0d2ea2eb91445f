// Draws parts with WebGL, on a canvas that is never shown. Browsers keep only a few contexts alive and a notebook
// may hold many views, so each picture is copied out, and a lost context is replaced when it is next needed.

const VERTEX = `#version 300 es
uniform mat4 camera;
uniform float lift;
uniform vec2 pixelSize;
uniform vec3 ruling; // The X and Z of a corner of the cells, and their width.
layout(location = 0) in vec3 point;
layout(location = 1) in vec4 color;
layout(location = 2) in vec2 uv;
centroid out vec4 tint;
centroid out vec2 spot;
centroid out float height;
out vec2 cell;
void main() {
  height = point.y + lift;
  gl_Position = camera * vec4(point.x, height, point.z, 1);
  // WebGL has no wide lines, so a thick one is drawn again a pixel further right, up, left, down, and so on.
  float turn = radians(90.0) * float(gl_InstanceID);
  gl_Position.xy += float((gl_InstanceID + 3) / 4) * vec2(cos(turn), sin(turn)) * pixelSize * gl_Position.w;
  cell = (point.xz - ruling.xy) / ruling.z;
  tint = color;
  spot = uv.yx;
}`;

const FRAGMENT = `#version 300 es
precision highp float;
uniform sampler2D image;
uniform float opacity, ruled, cut, above;
uniform vec2 during; // The least and the greatest U that are drawn.
centroid in vec4 tint;
centroid in vec2 spot;
centroid in float height;
in vec2 cell;
out vec4 pixel;
void main() {
  vec2 span = max(fwidth(cell), 1e-6);
  vec2 line = clamp((0.03 - min(fract(cell), 1.0 - fract(cell))) / span + 0.5, 0.0, 1.0);
  float rule = ruled * max(line.x, line.y) * (1.0 - smoothstep(0.1, 0.3, max(span.x, span.y)));
  vec4 texel = texture(image, spot);
  float share = height > cut ? above : 1.0;
  if (texel.a * share == 0.0 || spot.y < during.x || spot.y > during.y) discard;
  pixel = vec4(tint.rgb * texel.rgb * (1.0 - rule / 3.0), 1) * opacity * share;
}`;

class Painter {
  constructor() {
    this.canvas = document.createElement("canvas");
    const gl = (this.gl = this.canvas.getContext("webgl2"));
    if (!gl) throw new Error("This view needs WebGL 2, which this browser lacks or has switched off.");
    this.program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, FRAGMENT]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    gl.useProgram(this.program);
    for (const feature of [gl.DEPTH_TEST, gl.BLEND, gl.POLYGON_OFFSET_FILL]) gl.enable(feature);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.polygonOffset(1, 1); // Keeps outlines in front of their faces.
    this.uploads = new Map();
  }

  // Above `plane`, parts that are seen through everything keep the share `dimmed` of their opacity, and others none.
  paint(parts, camera, width, height, plane, dimmed) {
    const { gl, canvas } = this;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.uniformMatrix4fv(gl.getUniformLocation(this.program, "camera"), true, camera);
    gl.uniform2f(gl.getUniformLocation(this.program, "pixelSize"), 2 / width, 2 / height);
    gl.clear(gl.COLOR_BUFFER_BIT);
    for (const onTop of [false, true]) {
      gl.depthMask(true);
      gl.clear(gl.DEPTH_BUFFER_BIT);
      for (const opaque of [true, false]) {
        gl.depthMask(opaque);
        for (const part of parts) {
          if (part.on_top !== onTop || (part.opacity === 1) !== opaque) continue;
          this.draw(part, { cut: plane + part.leeway, above: onTop ? dimmed : 0 });
        }
      }
    }
    return canvas;
  }

  draw(part, cutting) {
    const { gl } = this;
    if (!this.uploads.has(part)) this.uploads.set(part, this.upload(part));
    const upload = this.uploads.get(part);
    gl.bindVertexArray(upload.arrays);
    gl.bindTexture(gl.TEXTURE_2D, upload.image);
    if (upload.points !== part.points) {
      gl.bindBuffer(gl.ARRAY_BUFFER, upload.buffers[0]);
      gl.bufferData(gl.ARRAY_BUFFER, (upload.points = part.points), gl.DYNAMIC_DRAW);
    }
    if (upload.texture !== part.texture) {
      upload.texture = part.texture;
      const bytes = new Uint8Array((part.texture ?? Uint32Array.of(0xffffffff)).buffer);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, part.shape[1], part.shape[0], 0, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    }
    const uniforms = { opacity: part.opacity, ruled: part.ruling ? 1 : 0, lift: part.lift, ...cutting };
    for (const [name, value] of Object.entries(uniforms)) gl.uniform1f(gl.getUniformLocation(this.program, name), value);
    gl.uniform3fv(gl.getUniformLocation(this.program, "ruling"), part.ruling ?? [0, 0, 1]);
    gl.uniform2fv(gl.getUniformLocation(this.program, "during"), part.during ?? [-1e30, 1e30]);
    const [first, end] = part.range ?? [0, part.indices.length];
    const copies = 1 + 4 * Math.floor(((part.thickness ?? 0) * devicePixelRatio) / 2);
    gl.drawElementsInstanced(part.corners === 3 ? gl.TRIANGLES : gl.LINES, end - first, gl.UNSIGNED_INT, 4 * first, copies);
  }

  upload(part) {
    const { gl } = this;
    const upload = { arrays: gl.createVertexArray(), image: gl.createTexture(), points: part.points, buffers: [] };
    const fill = (target, words) => {
      gl.bindBuffer(target, gl.createBuffer());
      gl.bufferData(target, words, gl.STATIC_DRAW);
    };
    gl.bindVertexArray(upload.arrays);
    fill(gl.ELEMENT_ARRAY_BUFFER, part.indices);
    [[part.points, 3, gl.FLOAT], [part.colors, 4, gl.UNSIGNED_BYTE], [part.uv, 2, gl.FLOAT]].forEach(
      ([words, size, type], slot) => {
        if (!words) return;
        fill(gl.ARRAY_BUFFER, words);
        upload.buffers[slot] = gl.getParameter(gl.ARRAY_BUFFER_BINDING);
        gl.enableVertexAttribArray(slot);
        gl.vertexAttribPointer(slot, size, type, true, 0, 0);
      },
    );
    gl.bindTexture(gl.TEXTURE_2D, upload.image);
    for (const key of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, key, gl.NEAREST);
    for (const key of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, key, gl.CLAMP_TO_EDGE);
    return upload;
  }
}
