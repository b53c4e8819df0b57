SELECT name, SUM(cents)
FROM customers JOIN orders ON orders.customer = customers.id
WHERE status = 'paid'
GROUP BY name
ORDER BY customers.id;
