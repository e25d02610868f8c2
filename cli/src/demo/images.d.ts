declare module "*.jpg" {
  const base64: string;
  export default base64;
}
