// The stransverse mass, by bisection. For a trial mass M, the invisible momenta q that keep one side's transverse mass
// below M fill an ellipse, E²(χ² + q²) − (D + p·q)² ≤ 0 with D = (M² − m² − χ²) / 2. MT2 is the M at which the two
// sides' ellipses first meet.

/** Squared masses are at least this, in units of the event's scale, since a massless side would give a parabola. */
const LEAST_MASS_SQUARED = 1e-13;
const PRECISION = 1e-10;

/** The symmetric matrix of a conic, as xx, xy, yy, x, y and the constant. */
type Conic = Float64Array;

const [FIRST, SECOND] = [new Float64Array(6), new Float64Array(6)];

/** One side's ellipse, for the invisible momentum q + (ox, oy). */
function setEllipse(
  conic: Conic,
  m2: number,
  x: number,
  y: number,
  d: number,
  chi2: number,
  ox: number,
  oy: number,
): void {
  const energy2 = m2 + x * x + y * y;
  const along = d + x * ox + y * oy;
  conic[0] = m2 + y * y;
  conic[1] = -x * y;
  conic[2] = m2 + x * x;
  conic[3] = energy2 * ox - along * x;
  conic[4] = energy2 * oy - along * y;
  conic[5] = energy2 * (chi2 + ox * ox + oy * oy) - along * along;
}

/** The trace of adj(a) · b, which is the coefficient of t² in det(t a + b). */
const mixed = (a: Conic, b: Conic): number =>
  (a[2] * a[5] - a[4] * a[4]) * b[0] +
  (a[0] * a[5] - a[3] * a[3]) * b[2] +
  (a[0] * a[2] - a[1] * a[1]) * b[5] +
  2 * ((a[3] * a[4] - a[1] * a[5]) * b[1] + (a[1] * a[4] - a[2] * a[3]) * b[3] + (a[1] * a[3] - a[0] * a[4]) * b[4]);

/** Two ellipses are apart if some mix t a + b with t > 0 is positive everywhere, and so has a positive determinant. */
function areApart(c3: number, c2: number, c1: number, c0: number): boolean {
  const root = Math.sqrt(c2 * c2 - 3 * c3 * c1);
  const peak = c2 > 0 ? -(c2 + root) / (3 * c3) : c1 / (root - c2);
  return peak > 0 && ((c3 * peak + c2) * peak + c1) * peak + c0 > 0;
}

/** Of two visible objects (mass, px, py), the missing momentum and the mass of each invisible particle. */
export function stransverseMass(
  ma: number,
  xa: number,
  ya: number,
  mb: number,
  xb: number,
  yb: number,
  x: number,
  y: number,
  invisible: number,
): number {
  const scale = Math.sqrt(
    ma * ma + xa * xa + ya * ya + mb * mb + xb * xb + yb * yb + x * x + y * y + invisible * invisible,
  );
  if (!(scale > 0 && scale < Number.POSITIVE_INFINITY)) return scale === 0 ? 0 : Number.NaN;
  const [ax, ay, bx, by, mx, my] = [xa / scale, ya / scale, xb / scale, yb / scale, x / scale, y / scale];
  const chi = Math.abs(invisible) / scale;
  const [a2, b2] = [Math.max((ma / scale) ** 2, LEAST_MASS_SQUARED), Math.max((mb / scale) ** 2, LEAST_MASS_SQUARED)];
  const [chi2, ea2, eb2] = [chi * chi, a2 + ax * ax + ay * ay, b2 + bx * bx + by * by];
  const threshold = Math.sqrt(Math.max(a2, b2)) + chi;
  // No transverse mass exceeds the sum of its transverse energies, which is below 2 in these units.
  let [low, high] = [threshold, 2];
  while (high - low > PRECISION) {
    const trial = (low + high) / 2;
    const [da, db] = [(trial * trial - a2 - chi2) / 2, (trial * trial - b2 - chi2) / 2];
    setEllipse(FIRST, a2, ax, ay, da, chi2, 0, 0);
    // The second side's momentum is the missing one less q, so its ellipse is mirrored and moved.
    setEllipse(SECOND, b2, -bx, -by, db, chi2, -mx, -my);
    const [c3, c0] = [-ea2 * ea2 * (da * da - a2 * chi2), -eb2 * eb2 * (db * db - b2 * chi2)];
    if (areApart(c3, mixed(FIRST, SECOND), mixed(SECOND, FIRST), c0)) low = trial;
    else high = trial;
  }
  // Events at the threshold form a spike, which must lie exactly there.
  return low === threshold ? Math.max(Math.abs(ma), Math.abs(mb)) + Math.abs(invisible) : scale * high;
}
