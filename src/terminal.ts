import colors from 'picocolors';

/** Colours for standard output. */
export const paint = colors.createColors(
  colors.isColorSupported && (process.stdout.isTTY || !!process.env.FORCE_COLOR),
);

/** Anyone who can write an object chooses its text, and a terminal would obey its control characters. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, ' ');
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
