export const ALL_SECTORS = 0b1111;
