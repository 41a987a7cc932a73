/** Gives an image without a tag an explicit one. Yours might ask a registry for the digest. */
export class ImageResolver {
  async resolve(image: string): Promise<string> {
    return /[:@][^/]*$/.test(image) ? image : `${image}:latest`;
  }
}
