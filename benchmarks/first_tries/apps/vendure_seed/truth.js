// Usage: node truth.js PORT
const logIn = require("./api");

const names = (records) => records.map((record) => record.name).sort();

logIn(process.argv[2]).then(async (ask) => {
  const data = await ask(`{
    products { items { name slug description enabled facetValues { name } } }
    productVariants { items { name sku enabled price stockOnHand trackInventory taxCategory { name } facetValues { name } } }
    customers { items { title firstName lastName emailAddress phoneNumber addresses { streetLine1 city postalCode } } }
    facetValues { items { name code } }
  }`);
  const withFacets = ({ facetValues, ...record }) => ({ ...record, facets: names(facetValues) });
  const tables = {
    products: data.products.items.map(withFacets),
    variants: data.productVariants.items.map((variant) => withFacets({ ...variant, taxCategory: variant.taxCategory.name })),
    customers: data.customers.items,
    facets: data.facetValues.items,
  };
  console.log(JSON.stringify(tables));
});
