/** A `MicroTime`, as in Leases and Events. The server refuses any other number of fractional digits than six. */
export function microTime(time: Date): string {
  return time.toISOString().replace('Z', '000Z');
}
